"""Which confinement layers this system offers, and how to start an interpreter on it."""

from __future__ import annotations

import os
import sys
from collections.abc import Collection
from pathlib import Path

ENGINE = Path(__file__).resolve().parents[1]

#: The module that runs a program in a worker, by its `serve`. Its `preload` warms the server up.
RUNTIME = "grader.languages.python.serve"

#: What every worker's interpreter is started with, so that its results repeat.
ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "JOBLIB_MULTIPROCESSING": "0",  # or `n_jobs=2` would try to start processes
    "CUDA_VISIBLE_DEVICES": "",
    "PYTORCH_JIT": "0",  # TorchScript needs a function's file, which a notebook's cell lacks
    "JAX_PLATFORMS": "cpu",
    "PJRT_NPROC": "1",  # or JAX would start several threads for each core
    "MPLBACKEND": "Agg",
    "MPL_IGNORE_SYSTEM_FONTS": "1",
}

#: The real-time signal that makes a worker on Linux say which line it is running.
WHERE = 60

# Numbers from capabilities(7).
CAP_CHOWN, CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH, CAP_FOWNER, CAP_KILL = 0, 1, 2, 3, 5
CAP_SETGID, CAP_SETUID, CAP_SYS_CHROOT = 6, 7, 18
_TO_OWN_WORKERS = {CAP_CHOWN, CAP_DAC_OVERRIDE, CAP_FOWNER, CAP_KILL, CAP_SETGID, CAP_SETUID}

_SYS_LANDLOCK_CREATE_RULESET = 444
_WORKER_UIDS = 30_000


def available_layers(trust: bool = False) -> list[str]:
    if sys.platform != "linux" or os.uname().machine not in ("x86_64", "aarch64"):
        return []
    import ctypes

    libc = ctypes.CDLL(None)
    if libc.prctl(21) < 0:  # PR_GET_SECCOMP
        return []
    layers = ["seccomp", "rlimits"]
    held = capabilities()
    own_uid = os.geteuid() == 0 and held >= _TO_OWN_WORKERS and bool(worker_uids())
    if libc.syscall(_SYS_LANDLOCK_CREATE_RULESET, None, 0, 1) > 0:  # asks for its version
        return ["landlock", *layers, "uid"] if own_uid else ["landlock", *layers]
    if own_uid and CAP_SYS_CHROOT in held and not trust:
        return ["chroot", *layers, "uid"]
    return layers


def holds(layers: Collection[str]) -> bool:
    """Whether these layers keep a program away from other people's files."""
    return "landlock" in layers or "chroot" in layers


def capabilities() -> set[int]:
    mask = int(Path("/proc/self/status").read_bytes().split(b"CapEff:")[1].split()[0], 16)
    return {bit for bit in range(mask.bit_length()) if mask >> bit & 1}


def worker_uids() -> range:
    """The highest ids of this user namespace, which no account is likely to have."""
    mapping = Path("/proc/self/uid_map")
    first, _, count = mapping.read_text().split()[-3:] if mapping.exists() else (0, 0, 2**32)
    if int(count) < 2 * _WORKER_UIDS:
        return range(0)
    end = min(int(first) + int(count), 2**31) - 4  # the last few stand for "nobody"
    return range(end - _WORKER_UIDS, end)


def python_command(module: str) -> list[str]:
    """Runs `main()` of one of this engine's modules, with the working folder off the path."""
    code = (
        f"import sys; sys.path[0] = {str(ENGINE.parent)!r}; import grader; del sys.path[0]; "
        f"from {module} import main; main()"
    )
    return [sys.executable, "-c", code]
