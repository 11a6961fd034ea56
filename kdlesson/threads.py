"""Running batches on several threads. NumPy and the compiled kernels release the GIL."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from math import ceil

import numpy as np

MIN_COPY_BYTES = 2**24  # per thread


def split_range(count: int, max_size: int, workers: int = 1) -> list[slice]:
    """Cover `range(count)` with slices of at most `max_size`, which `workers` can share equally."""
    size = ceil(count / (workers * ceil(count / (max_size * workers))))
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def run_batches(
    process_batch: Callable[[slice], int | None], item_count: int, max_batch_size: int, workers: int
) -> None:
    """Call `process_batch` on slices that cover `range(item_count)`, on `workers` threads.

    To stop early, `process_batch` returns the number of remaining items. It is then called on them.
    """
    batches = iter(split_range(item_count, max_batch_size, workers))  # the threads' shared queue
    is_cancelled = False

    def run_worker() -> None:
        for batch in batches:
            while not is_cancelled and (remaining_count := process_batch(batch)):
                batch = slice(batch.stop - remaining_count, batch.stop)

    if workers == 1:
        return run_worker()
    with ThreadPoolExecutor(workers - 1) as executor:
        try:
            results = executor.map(lambda _: run_worker(), range(workers - 1))
            executor.shutdown(wait=False)  # each thread then exits without a further wakeup
            run_worker()
            list(results)  # waits for the other threads, and raises their exceptions
        finally:
            is_cancelled = True  # stops the other threads after an exception or Ctrl-C


def copy_array(array: np.ndarray, workers: int) -> np.ndarray:
    """Return `array.copy()`. Page faults dominate a large copy, and `workers` can share them."""
    result = np.empty(array.shape, array.dtype)
    run_batches(
        lambda batch: np.copyto(result[batch], array[batch]),
        item_count=len(array),
        max_batch_size=len(array),
        workers=min(workers, 1 + array.nbytes // MIN_COPY_BYTES),
    )
    return result
