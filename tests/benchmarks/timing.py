"""What the benchmarks share: a stopwatch that takes turns, and a Markdown table."""

import time

import numpy as np


def race(*contestants, rounds=7):
    """The best time of each, in seconds. They take turns, so that a busy moment hits all alike."""
    best = [np.inf] * len(contestants)
    for _ in range(rounds):
        for index, contestant in enumerate(contestants):
            start = time.perf_counter()
            contestant()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def heading(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def ms(seconds):
    return f"{float(f'{seconds * 1e3:.3g}'):,g} ms"


def compare(label, ours, peer, rounds=7):
    our_time, peer_time = race(ours, peer, rounds=rounds)
    row(label, ms(our_time), ms(peer_time), f"{float(f'{peer_time / our_time:.2g}'):g}×")


def noisy_curve(rows, seed=0):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10, rows)
    return x, 3 + 2 * x + np.sin(x) + random.normal(size=rows)
