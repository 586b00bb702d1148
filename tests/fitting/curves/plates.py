"""Seeded plates of curves."""

import numpy as np

from regress_gui import fit

FAMILIES = {
    "a*exp(-k*x) + c": (lambda x, a, k, c: a * np.exp(-k * x) + c, (5, 0.5, 1)),
    "a*exp(-((x - m)/s)^2) + c": (
        lambda x, a, m, s, c: a * np.exp(-(((x - m) / s) ** 2)) + c,
        (4, 5, 1.5, 1),
    ),
    "b + (t - b)/(1 + (x/e)^h)": (
        lambda x, b, t, e, h: b + (t - b) / (1 + (x / e) ** h),
        (1, 9, 3, 3),
    ),
    "a*exp(-k*x)*sin(w*x + p)": (
        lambda x, a, k, w, p: a * np.exp(-k * x) * np.sin(w * x + p),
        (4, 0.2, 2, 1),
    ),
    "a*exp(-k*x) + b*exp(-m*x)": (
        lambda x, a, k, b, m: a * np.exp(-k * x) + b * np.exp(-m * x),
        (5, 0.2, 9, 2),
    ),
    "50*ka/(V*(ka - ke))*(exp(-ke*x) - exp(-ka*x))": (
        lambda x, ka, v, ke: 50 * ka / (v * (ka - ke)) * (np.exp(-ke * x) - np.exp(-ka * x)),
        (1.5, 5, 0.2),
    ),
    "a*x^b": (lambda x, a, b: a * x**b, (2, 0.7)),
}
DECAY, PEAK, LOGISTIC, *_ = FAMILIES


def plate(equation, count, seed=0, ragged=False, noise=0.05, shared=()):
    """The data, and each curve's true parameters."""
    random, (function, usual) = np.random.default_rng(seed), FAMILIES[equation]
    truths = usual * random.uniform(0.75, 1.3, (count, len(usual)))
    truths[:, list(shared)] = truths[0, list(shared)]
    sizes = random.integers(15, 80, count) if ragged else np.full(count, 24)
    x = np.concatenate(
        [random.uniform(0, 10, n) if ragged else np.linspace(0.1, 10, n) for n in sizes]
    )
    y = function(x, *truths.repeat(sizes, axis=0).T) + noise * random.normal(size=len(x))
    return {"x": x, "y": y, "g": np.arange(count).repeat(sizes)}, truths


def one_of(data, curve):
    return {name: values[data["g"] == curve] for name, values in data.items()}


def fitted(data, **options):
    return fit(data, x="x", y="y", group="g", **options)
