"""What each row does to the fit, and the summaries of that."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regress_gui import cancel
from regress_gui.analyses.estimates import predictions
from regress_gui.analyses.sheet import Sheet
from regress_gui.errors import InputError
from regress_gui.fitting.curve import Probability
from regress_gui.fitting.result import Result, once
from regress_gui.fitting.sandwich import autocorrelation, in_order_of_x
from regress_gui.formula.evaluation import Values
from regress_gui.formula.expression import column
from regress_gui.table.rows import Floats, Ids, Rows, as_ids, count


@dataclass(frozen=True, eq=False)
class Influence:
    """Of some rows. Leverage is NaN for a method with no least-squares errors."""

    result: Result
    rows: Ids
    y: Floats
    raw: Floats
    weighted: Floats
    leverage: Floats
    log_weight: float
    """Σ ln w."""

    @classmethod
    def at(cls, result: Result, rows: Rows) -> Influence:
        values = Values(result.table, rows)
        y, fitted = values.of(result.problem.axes.y.expression), result.curve.at(values)
        root_weights = result.root_weights(values)
        with np.errstate(all="ignore"):
            raw = y - fitted
            if isinstance(result.curve, Probability):  # Pearson's residuals.
                root_weights = result.weighted(values, 1 / np.sqrt(fitted * (1 - fitted)))
            leverage = np.full(len(y), np.nan)
            if result.unit_factor is not None:
                whitened = result.curve.jacobian(values) @ result.unit_factor
                leverage = np.einsum("ij,ij->i", whitened, whitened)
            if root_weights is None:
                return cls(result, as_ids(rows), y, raw, raw, leverage, 0.0)
            logs = 2 * float(np.log(root_weights).sum())
            return cls(
                result, as_ids(rows), y, raw, raw * root_weights, leverage * root_weights**2, logs
            )

    @classmethod
    def of(cls, result: Result) -> Influence:
        """Of every used row."""
        usage, end, logs = result.problem.usage, 0, 0.0
        arrays = np.empty((4, usage.n))
        for rows in usage.chunks(result.chunk):
            cancel.progress(end / usage.n)
            part, start, end = cls.at(result, rows), end, end + count(rows)
            for array, values in zip(
                arrays, (part.y, part.raw, part.weighted, part.leverage), strict=True
            ):
                array[start:end] = values
            logs += part.log_weight
        return cls(
            result, np.flatnonzero(usage.used), arrays[0], arrays[1], arrays[2], arrays[3], logs
        )

    @cached_property
    def _room(self) -> Floats:
        """1 − leverage; a row that the fit did not use has pulled nothing."""
        room = np.where(self.leverage < 1 - 1e-12, 1 - self.leverage, np.nan)
        return np.where(self.result.problem.usage.used[self.rows], room, 1)

    @property
    def relative(self) -> Floats:
        """In percent of y."""
        with np.errstate(all="ignore"):
            return 100 * self.raw / self.y

    @property
    def leave_one_out(self) -> Floats:
        return self.raw / self._room

    @cached_property
    def standardized(self) -> Floats:
        scale = 1 if isinstance(self.result.curve, Probability) else self.result.rmse
        with np.errstate(all="ignore"):
            return self.weighted / (scale * np.sqrt(self._room))

    @property
    def studentized(self) -> Floats:
        """By the scatter of the other rows."""
        inner, dof = self.standardized, self.result.dof
        if isinstance(self.result.curve, Probability):
            return inner
        with np.errstate(all="ignore"):
            outer = inner * np.sqrt((dof - 1) / np.maximum(dof - inner * inner, 0))
        return np.where(self.result.problem.usage.used[self.rows], outer, inner)

    @cached_property
    def cooks_distance(self) -> Floats:
        with np.errstate(all="ignore"):
            return self.standardized**2 * self.leverage / (self._room * self.result.parameters)

    @cached_property
    def along_x(self) -> Floats:
        """The weighted residuals in order of x."""
        spread = np.empty(self.result.table.size)
        spread[self.rows] = self.weighted
        return spread[in_order_of_x(self.result)]


influence_of = once(Influence.of)


def criteria(result: Result, log_weight: float) -> dict[str, float]:
    """AIC and BIC count the terms, as statsmodels does. AICc counts an estimated scatter too, as
    Hurvich and Tsai define it, since its correction depends on that."""
    n, k = result.n, result.parameters
    if "log_likelihood" in result.details:
        likelihood = result.details["log_likelihood"]
    elif result.sigma_known:
        likelihood = (log_weight - n * math.log(2 * math.pi) - result.q) / 2
    elif result.residual_norm:
        likelihood = (
            log_weight - n * (math.log(2 * math.pi / n) + 2 * math.log(result.residual_norm) + 1)
        ) / 2
    else:
        likelihood = math.nan
    aic, every = (
        2 * k - 2 * likelihood,
        k + (not (result.sigma_known or "log_likelihood" in result.details)),
    )
    aicc = 2 * every * n / (n - every - 1) - 2 * likelihood if n > every + 1 else math.nan
    return {
        "log_likelihood": likelihood,
        "aic": aic,
        "aicc": aicc,
        "bic": k * math.log(n) - 2 * likelihood,
    }


def measured_residuals(result: Result, rows: Rows) -> Floats | None:
    """Where y is a formula of one column: that column less the fit in its units."""
    if way := predictions.to_measured(result, result.problem.axes.y):
        return Values(result.table, rows).of(column(way[0])) - way[1](result.fitted_at(rows))
    return None


def wants_worst_error(result: Result) -> bool:
    """With several predictors no curve shows how far the points lie from the fit."""
    return bool(
        not (result.listing.several or result.fit.method.kind.has_link) and result.predictors
    )


@once
def worst_error(result: Result) -> float:
    residuals = map(result.residuals_at, result.problem.usage.chunks())
    return max(float(np.abs(part).max(initial=0)) for part in residuals)


def statistics(result: Result) -> Sheet:
    rows = influence_of(result)
    sizes, relative, ordered = np.abs(rows.raw), np.abs(rows.relative), rows.along_x
    relative, steps = relative[np.isfinite(relative)], np.diff(ordered)
    with np.errstate(all="ignore"):
        left_out = rows.weighted / rows._room
        found = {
            "mse": float(rows.raw @ rows.raw) / result.n,
            "mae": sizes.mean(),
            "median_error": np.median(sizes),
            "relative_error": relative.mean() if len(relative) else math.nan,
            "worst_error": sizes.max(),
            **criteria(result, rows.log_weight),
            "press": left_out @ left_out,
            "durbin_watson": steps @ steps / (ordered @ ordered),
            "largest_leverage": np.fmax.reduce(rows.leverage),
            "largest_cooks_distance": np.fmax.reduce(rows.cooks_distance),
        }
    if (measured := measured_residuals(result, rows.rows)) is not None:
        name = result.problem.axes.measured(result.problem.axes.y)
        found |= {
            f"worst error in {name}": np.abs(measured).max(),
            f"RMS error in {name}": np.sqrt(np.mean(measured**2)),
        }
    return Sheet.record("Statistics", found)


def influence(result: Result) -> Sheet:
    rows, table, layers = influence_of(result), result.table, result.table.layers
    columns = {
        "row": table.row_numbers(rows.rows),
        **(
            {"column": [layers[k] for k in rows.rows * len(layers) // table.size]} if layers else {}
        ),
        "residual": rows.raw,
        "relative": rows.relative,
        "studentized": rows.studentized,
        "leave_one_out": rows.leave_one_out,
        "leverage": rows.leverage,
        "cooks_distance": rows.cooks_distance,
    }
    if (measured := measured_residuals(result, rows.rows)) is not None:
        columns["measured_residual"] = measured
    return Sheet("Each row", columns)


def autocorrelations(result: Result) -> Sheet:
    if result.n < 4:
        raise InputError("Autocorrelation needs at least 4 rows.")
    residuals = influence_of(result).along_x
    lags = range(1, min(40, result.n // 2) + 1)
    found = [(lag, autocorrelation(residuals, lag)) for lag in lags]
    return Sheet.of("Autocorrelation", "lag autocorrelation", found, "In order of x.")
