"""Writes the bundled examples. All are synthetic: a known formula plus seeded noise."""

from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parent.parent / "resources" / "examples"


def write(name, truth, columns):
    lines = [f"# Synthetic data from scripts/make_examples.py: {truth}", ",".join(columns)]
    for row in zip(*columns.values(), strict=True):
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
