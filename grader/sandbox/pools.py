"""A worker cannot start processes, but right code that uses a pool of them must still work."""

from __future__ import annotations

import threading
from typing import Any

from grader.program import Program

_THREADS = 2


def replace_process_pools(program: Program) -> None:
    sources = program.files.values()
    if not any(b"multiprocessing" in text or b"ProcessPoolExecutor" in text for text in sources):
        return
    import concurrent.futures
    import multiprocessing.context
    from multiprocessing.pool import ThreadPool

    def pool(
        processes: object = None, initializer: Any = None, initargs: Any = (), **_: Any
    ) -> Any:
        return ThreadPool(_THREADS, initializer, initargs)

    def executor(*_: object, initializer: Any = None, initargs: Any = (), **__: object) -> Any:
        return concurrent.futures.ThreadPoolExecutor(_THREADS, "", initializer, initargs)

    context: Any = multiprocessing.context.BaseContext
    context.Lock = staticmethod(threading.Lock)  # the real one lives in /dev/shm
    context.Pool = vars(multiprocessing)["Pool"] = staticmethod(pool)
    vars(concurrent.futures)["ProcessPoolExecutor"] = executor
