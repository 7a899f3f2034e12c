"""Adjusts a library as soon as it is imported, so that one which nobody imports costs nothing."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

Adjust = Callable[[ModuleType], None]


def when_imported(name: str, adjust: Adjust) -> None:
    """Call `adjust(module)` now if the module has been imported, or else when it is."""
    if name in sys.modules:
        adjust(sys.modules[name])
        return
    _finder.waiting.setdefault(name, []).append(adjust)
    if _finder not in sys.meta_path:
        sys.meta_path.insert(0, _finder)


class _HookFinder:
    def __init__(self) -> None:
        self.waiting: dict[str, list[Adjust]] = {}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self.waiting:
            return None
        others = (finder.find_spec(name, path) for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, others), None)
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_adjust(module: ModuleType) -> None:
            execute(module)
            for adjust in self.waiting.pop(name, []):
                adjust(module)

        vars(spec.loader)["exec_module"] = execute_and_adjust
        return spec


_finder = _HookFinder()
