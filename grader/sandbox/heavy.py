"""Importing a library takes long. A program is not charged for it, nor each one in a class."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

_PRELOADED = {
    "numpy": "fft ma matlib polynomial testing",
    "scipy": "integrate interpolate io linalg ndimage optimize sparse spatial special stats",
    "matplotlib": "pyplot",
    "sklearn": "compose ensemble impute linear_model metrics model_selection pipeline "
    "preprocessing",
    "torch": "",
    "jax": "",
    "pandas": "",
    "seaborn": "",
}
#: What the server imports for later workers, each with a word that a program which needs it has.
HEAVY = {
    **{package: package for package in _PRELOADED},
    **{f"{package}.{m}": m for package, modules in _PRELOADED.items() for m in modules.split()},
    # PyTorch imports these at the first use of an optimiser, and of `backward` with an argument.
    "torch._dynamo": "optim",
    "torch.fx.experimental.symbolic_shapes": "backward",
}
#: These may take more address space than a worker is allowed, so it never imports them itself.
_HUGE = ("torch", "jax")
#: When the solution uses one of these, every worker of the run will.
_FRAMEWORKS = (*_HUGE, "pandas", "sklearn")


def foreseen(sources: Collection[bytes], *, is_solution: bool) -> set[str]:
    """The modules that are worth importing before any worker has asked for them."""
    packages = [
        package
        for package in (_FRAMEWORKS if is_solution else _HUGE)
        if any(_imports(source, package.encode()) for source in sources)
    ]
    return {module for module in HEAVY if module.partition(".")[0] in packages}


def _imports(source: bytes, package: bytes) -> bool:
    return package in source and bool(
        re.search(rb"(?:import|from) [\w., ]{0,80}\b" + package, source)
    )


class ImportNotifier:
    """Runs each outermost import of an installed package inside the context `around(name)`."""

    def __init__(self, around: Callable[[str], AbstractContextManager[None]]) -> None:
        self._around = around
        self._inside = False

    def install(self) -> None:
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if self._inside or name.partition(".")[0] in sys.stdlib_module_names:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return None
        execute = spec.loader.exec_module

        def execute_inside(module: ModuleType) -> None:
            self._inside = True
            try:
                with self._around(name):
                    execute(module)
            finally:
                self._inside = False

        vars(spec.loader)["exec_module"] = execute_inside
        return spec
