"""Writes the bundled examples. All are synthetic: a known formula plus seeded noise."""

from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent.parent / "resources" / "examples"


def write(name, truth, columns):
    """A heading whose values are an array of several rows stands over as many replicates."""
    pairs = [
        (key, one)
        for key, values in columns.items()
        for one in np.atleast_2d(np.array(values, object))
    ]
    headings, columns = zip(*pairs, strict=True)
    lines = [f"# Synthetic data from scripts/make_examples.py: {truth}", ",".join(headings)]
    for row in zip(*columns, strict=True):
        lines.append(",".join(cell if isinstance(cell, str) else f"{cell:.7g}" for cell in row))
    (FOLDER / f"{name}.csv").write_text("\n".join(lines) + "\n", "utf-8")


def noise(seed, size, count):
    return np.random.default_rng(seed).normal(0, size, count)


load = np.arange(1, 13) / 2
length = 12 + 2.5 * load + noise(3, 0.45, 12)
write("spring", "12 + 2.5 load + noise", {"load": load, "length": length.round(1)})

time = np.arange(25) * 0.08
height = 1.5 + 9 * time - 4.905 * time**2 + noise(2, 0.1, 25)
write("projectile", "1.5 + 9 t - 4.905 t^2 + noise", {"time": time, "height": height.round(2)})

year = (2010 + (np.arange(144) + 0.5) / 12).round(3)
reading = 50 + 0.9 * (year - 2010) + 3 * np.sin(2 * np.pi * year) + np.cos(4 * np.pi * year)
reading += noise(3, 0.5, 144)
write("seasons", "a line + two harmonics + noise", {"year": year, "reading": reading.round(2)})

resistance = np.geomspace(700, 90_000, 20).round()
logarithm = np.log(resistance)
celsius = 1 / (1.125e-3 + 2.347e-4 * logarithm + 8.563e-8 * logarithm**3) - 273.15
celsius += noise(4, 0.05, 20)
write(
    "thermistor",
    "the Steinhart-Hart equation + noise",
    {"resistance": resistance, "temperature": celsius.round(2)},
)

random = np.random.default_rng(5)
heat, pressure = random.uniform(60, 120, 45).round(), random.uniform(1, 5, 45).round(1)
kind = np.arange(45) % 3
share = 70 - 0.012 * (heat - 98) ** 2 + 2.5 * pressure + 4 * kind + noise(6, 1.2, 45)
write(
    "yield",
    "a quadratic in temperature + pressure + an offset for each catalyst + noise",
    {
        "temperature": heat,
        "pressure": pressure,
        "catalyst": ["ABC"[k] for k in kind],
        "yield": share.round(1),
    },
)

length = np.arange(2, 11) / 10
period = 2 * np.pi * np.sqrt((length + noise(7, 0.003, 9)) / 9.81) + noise(8, 0.01, 9)
write("pendulum", "g = 9.81 + noise in both", {"length": length, "period": period.round(3)})

standards, unknowns = [1, 2, 5, 10, 50, 100, 500, 1000], [3.4, 27, 180, 640]
area = (0.2 + 10 * np.array(standards + unknowns)) * (1 + noise(9, 0.02, 12))
write(
    "calibration",
    "0.2 + 10 concentration, with 2% noise",
    {
        "sample": ["standard"] * 8 + list("ABCD"),
        "concentration": standards + [""] * 4,
        "area": area.round(1),
    },
)

time = np.arange(31) * 2
temperature = 21 + 65 * np.exp(-time / 17) + noise(10, 0.6, 31)
write("cooling", "21 + 65 exp(-t/17) + noise", {"time": time, "temperature": temperature.round(1)})

wavelength = np.arange(480, 620)
intensity = 40 - 0.05 * wavelength + noise(11, 1.2, 140)
for height, centre, sigma in ((45, 532, 7), (25, 561, 11)):
    intensity += height * np.exp(-(((wavelength - centre) / sigma) ** 2) / 2)
write(
    "spectrum",
    "a line + two Gaussians + noise",
    {"wavelength": wavelength, "intensity": intensity.round(1)},
)

dose = np.arange(1, 41) / 4
responded = np.random.default_rng(12).random(40) < 1 / (1 + np.exp(5 - dose))
write("dose", "log odds of dose - 5", {"dose": dose, "responded": np.where(responded, "yes", "no")})

x = np.append(np.arange(1, 11) / 2, 20)
y = np.append(1 + 2 * x[:-1] + noise(13, 0.7, 10), 8)
write("leverage", "1 + 2x + noise, and one far point off that line", {"x": x, "y": y.round(1)})

dose = np.array([0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3000, 10000])
activity = {
    f"Drug {drug}": (5 + 95 / (1 + dose / half) + noise(seed, 3, (3, 11))).round(1)
    for seed, (drug, half) in enumerate({"A": 8, "B": 45, "C": 300}.items(), 14)
}
write(
    "inhibitors", "5 + 95/(1 + dose/IC50) + noise; IC50 8, 45, 300", {"dose (nM)": dose} | activity
)
