"""Importing a library takes long. A program is not charged for it, nor each one in a class."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

_PRELOADED = {
    "numpy": "fft ma matlib polynomial testing",
    "scipy": "integrate interpolate io linalg ndimage optimize sparse spatial special stats",
    "matplotlib": "pyplot",
    "sklearn": "linear_model metrics model_selection preprocessing",
    "pandas": "",
    "seaborn": "",
}
#: What the server imports for later workers, once one has needed it.
HEAVY = frozenset(_PRELOADED).union(
    f"{package}.{module}" for package, modules in _PRELOADED.items() for module in modules.split()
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
