"""The triangular factor R of the weighted [G | y], built from a stream of rows.

RᵀR = [G | y]ᵀW[G | y], so R holds all that least squares needs. That product is never formed,
and G is never held whole.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache
from threading import Lock
from typing import Any

import numpy as np

from regress_gui import cancel
from regress_gui.table.rows import Floats, Rows, count

_LANES = 4
"""Fixed, so that the rounding does not depend on the number of processors."""
_CHUNKS_FOR_THREADS = 8

_limit_lock = Lock()
_limit_users: list[Any] = []


@cache
def _blas() -> Any:
    import scipy.linalg.lapack  # noqa: F401 - the controller sees only libraries already loaded.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS threads only slow these narrow matrices. The limit is the whole process's, so the
    first fit to start sets it and the last to finish lifts it."""
    with _limit_lock:
        _limit_users.append(_limit_users[0] if _limit_users else _blas().limit(limits=1))
    try:
        yield
    finally:
        with _limit_lock:
            limit = _limit_users.pop()
            if not _limit_users:
                limit.restore_original_limits()


def chunk_rows(columns: int) -> int:
    """Enough rows to outweigh the cost of a call, few enough to stay in the cache."""
    return max(2_048, min(32_768, 160_000 // columns))


def triangle(matrix: Floats) -> Floats:
    """The square R of a QR factorization. A matrix in Fortran order is overwritten."""
    from scipy.linalg.lapack import dgeqrf  # Unlike numpy's QR, it lets other threads run.

    width = matrix.shape[1]
    factor = np.zeros((width, width))
    if matrix.size:
        factored = dgeqrf(matrix, lwork=64 * width, overwrite_a=True)[0]
        factor[: len(matrix)] = np.triu(factored[:width])
    return factor


def merge(*factors: Floats) -> Floats:
    """The factor of all the rows that went into `factors`."""
    return triangle(np.vstack(factors))


def fold(chunks: Sequence[Rows], width: int, fill: Callable[[Rows, Floats], object]) -> Floats:
    """The factor of the rows that `fill` writes, chunk by chunk, into the matrix it is given."""

    def lane(own: Sequence[Rows], done: int) -> Floats:
        factor: Floats = np.empty((0, width))
        memory = np.empty((max(map(count, own), default=0) + width) * width)
        for index, rows in enumerate(own):
            height = len(factor) + count(rows)
            matrix = memory[: height * width].reshape((height, width), order="F")
            matrix[: len(factor)] = factor
            fill(rows, matrix[len(factor) :])
            factor = triangle(matrix)
            cancel.progress(min(1.0, (done + (index + 1) / len(own)) / rounds))
        return factor if len(factor) else np.zeros((width, width))

    if len(chunks) < _CHUNKS_FOR_THREADS:
        rounds = 1
        return lane(chunks, 0)
    workers = min(_LANES, os.cpu_count() or 1)
    rounds = -(-_LANES // workers)
    with ThreadPoolExecutor(workers) as pool:
        lanes = [
            pool.submit(copy_context().run, lane, chunks[k::_LANES], k // workers)
            for k in range(_LANES)
        ]
        return merge(*(future.result() for future in lanes))
