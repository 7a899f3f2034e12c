"""Timing whole processes."""

import os
import statistics
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

# One BLAS thread starts fastest, for everyone. Bytecode is cached, as it is for users.
ENVIRONMENT = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
ENVIRONMENT.pop("PYTHONDONTWRITEBYTECODE", None)


def run(*command, cwd=None) -> str:
    done = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def seconds(job) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def medians(jobs: dict, runs: int) -> dict[str, float]:
    """After one run to warm the caches. The jobs take turns, so that drift touches all alike."""
    rounds = [[seconds(job) for job in jobs.values()] for _ in range(runs + 1)][1:]
    return dict(zip(jobs, map(statistics.median, zip(*rounds, strict=True)), strict=True))


def seconds_and_megabytes(job) -> tuple[float, float]:
    """With the peak of all our child processes together, counting shared pages once."""
    done, samples = threading.Event(), [0]

    def sample() -> None:
        while not done.wait(0.5):
            samples.append(sum(map(_kilobytes, _descendants(os.getpid()))))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        return seconds(job), max(samples) / 1024
    finally:
        done.set()
        sampler.join()


def _descendants(pid: int) -> list[int]:
    children = []
    with suppress(OSError):
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            children += map(int, listing.read_text().split())
    return [each for child in children for each in (child, *_descendants(child))]


def _kilobytes(pid: int) -> int:
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
    return 0
