"""Spreading a long job over every core."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[str, int, int], None]
"""Called with (what is being done, items done, items in all)."""

_MAX_WORKERS = 16


def workers_for(count: int) -> int:
    """How many processes pay for their start on this many items; 0 means this one alone."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    items_per_worker = 150 if _can_fork() else 1000
    workers = min(cores or 1, _MAX_WORKERS, count // items_per_worker)
    return workers if workers > 1 else 0


def _can_fork() -> bool:
    # A fork starts at once, but could copy a lock that another thread holds.
    return threading.active_count() == 1


def map_batches(
    work: Callable[[Sequence[Item]], Result],
    items: Sequence[Item],
    workers: int,
    label: str = "",
    progress: Progress | None = None,
) -> Iterator[Result]:
    """Yield work(batch) for each batch of items, in order. For workers, `work` is pickled."""
    size = max(10, min(250, len(items) // 32)) if workers else 250
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    results = _in_processes(work, batches, workers) if workers else map(work, batches)
    for number, result in enumerate(results, 1):
        if progress:
            progress(label, min(number * size, len(items)), len(items))
        yield result


def _in_processes(
    work: Callable[[Sequence[Item]], Result], batches: list[Sequence[Item]], workers: int
) -> Iterator[Result]:
    from concurrent.futures import Future, ProcessPoolExecutor
    from multiprocessing import get_context

    context = get_context("fork" if _can_fork() else "spawn")
    with ProcessPoolExecutor(workers, context, _start_worker, (os.getpid(),)) as pool:
        # Only a few batches are under way at once, so that results cannot pile up in memory.
        running: deque[Future[Result]] = deque()
        for batch in batches:
            running.append(pool.submit(work, batch))
            if len(running) > 4 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def _start_worker(parent: int) -> None:
    import signal

    def follow_parent() -> None:
        # A worker that outlived a killed parent would hold the parent's locks for ever.
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()
