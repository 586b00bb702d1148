"""The other methods and the diagnostics beside their peers. Run: uv run -m
tests.benchmarks.methods"""

import warnings

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import LassoCV, LinearRegression, RidgeCV
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import StandardScaler
from statsmodels.stats.outliers_influence import OLSInfluence, variance_inflation_factor

from regress_gui import fit
from tests.benchmarks.timing import compare, heading, noisy_curve


def predictors(rows, terms):
    random = np.random.default_rng(1)
    design = random.normal(size=(rows, terms)) + random.normal(size=(rows, 1))
    signal = design @ (random.normal(size=terms) * (np.arange(terms) % 2)) / np.sqrt(terms)
    data = {f"v{k}": np.ascontiguousarray(design[:, k]) for k in range(terms)}
    return random, design, signal, data, {"x": "v0", "y": "y", "basis": "1, " + ", ".join(data)}


def penalties():
    random, design, signal, data, model = predictors(100_000, 20)
    data["y"] = y = signal + random.normal(size=len(signal))
    for method, peer in (
        ("ridge", RidgeCV(np.logspace(-5, 8, 100), cv=10)),
        ("lasso", LassoCV(cv=10)),
    ):
        compare(
            f"{method}, 100 values of λ by 10 folds, 1e5 rows, 20 terms: `{type(peer).__name__}`",
            lambda method=method: fit(data, method=method, **model),
            lambda peer=peer: peer.fit(StandardScaler().fit_transform(design), y),
            rounds=2 if method == "ridge" else 7,
        )


def degrees():
    x, y = noisy_curve(100_000)
    compare(
        "degrees 1 to 15 by 10 folds, 1e5 rows: `cross_val_score`",
        lambda: fit({"x": x, "y": y}).analysis("degree-sweep"),
        lambda: [
            cross_val_score(LinearRegression(), np.vander(x / 5 - 1, d + 1)[:, :-1], y, cv=10)
            for d in range(1, 16)
        ],
        rounds=2,
    )


def logistic(terms):
    random, design, signal, data, model = predictors(1_000_000, terms)
    data["y"] = y = (random.random(len(signal)) < 1 / (1 + np.exp(-signal - design[:, 0]))).astype(
        float
    )
    compare(
        f"logistic, 1e6 rows, {terms + 1} terms: statsmodels",
        lambda: fit(data, method="logistic", **model).standard_errors,
        lambda: sm.Logit(y, sm.add_constant(design)).fit(disp=False).bse,
        rounds=3,
    )


def diagnostics():
    x, y = noisy_curve(1_000_000)

    def ours():
        result = fit({"x": x, "y": y}, basis="poly(x, 3)")
        return [
            result.analysis(name)
            for name in ("influence", "statistics", "anova", "vif", "autocorrelation", "findings")
        ]

    def theirs():
        design = np.vander(x, 4, increasing=True)
        peer = sm.OLS(y, design).fit()
        rows, ordered = OLSInfluence(peer), peer.resid[np.argsort(x)]
        inner = rows.resid_studentized_internal
        return [
            rows.hat_matrix_diag,
            rows.cooks_distance,
            rows.ess_press,
            peer.aic,
            peer.bic,
            peer.f_pvalue,
            # Its own studentized residuals refit the model once for each row.
            inner * np.sqrt((peer.df_resid - 1) / (peer.df_resid - inner**2)),
            np.median(np.abs(peer.resid)),
            sm.stats.durbin_watson(ordered),
            sm.tsa.acf(ordered, nlags=40),
            [variance_inflation_factor(design, k) for k in (1, 2, 3)],
            sm.stats.het_breuschpagan(peer.resid, design),
            sm.stats.linear_reset(peer),
            len(np.unique(x)),
        ]

    compare("fit and full diagnostics, 1e6 rows, cubic: statsmodels", ours, theirs, rounds=3)


def robust():
    x, y = noisy_curve(1_000_000)
    data, design = {"x": x, "y": y}, sm.add_constant(x)
    compare(
        "Huber, 1e6 rows: statsmodels",
        lambda: fit(data, method="huber"),
        lambda: sm.RLM(y, design).fit(),
        rounds=2,
    )
    compare(
        "HC3, 1e6 rows: statsmodels",
        lambda: fit(data, errors="hc3"),
        lambda: sm.OLS(y, design).fit(cov_type="HC3"),
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    heading("job: peer", "Regress", "peer", "speed-up")
    penalties()
    degrees()
    logistic(1)
    logistic(5)
    diagnostics()
    robust()
