"""What a kit and a platform's bundle install. The one list is `dependencies` in pyproject.toml."""

from __future__ import annotations

import ast
import os
import re
import sys
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from grader.rubric.assignment import Assignment
from grader.rubric.course import RUBRIC

#: Of the grader's libraries, those that the self-check imports.
SELF_CHECK = (
    "numpy",
    "scipy",
    "matplotlib",
    "charset-normalizer",
    "cloudpickle",
    "ipython",
    "jinja2",
    "jupytext",
    "msgspec",
    "nbformat",
    "parso",
    "pygments",
)
PYTHON2 = ("fissix",)

_IMAGES_EXTRA = "dask"
_IMAGES_PACKAGES = "GRADER_EXTRA_PACKAGES"  # the Dockerfile sets it
_REQUIREMENT = re.compile(r"([\w.-]+)(\[.*\])?\s*([<>=!~][^;]*)?")


def for_kit(assignment: Assignment) -> list[str]:
    names = (*SELF_CHECK, *(PYTHON2 if assignment.python2 else ()))
    declared = _by_name(_declared())
    return _limited([*_imported(assignment), *(declared[name] for name in names)])


def for_bundle(assignment: Assignment, packages: Iterable[str]) -> list[str]:
    """What the image has, and what the assignment imports. `packages` come on top."""
    in_image = [*_declared(), *os.environ.get(_IMAGES_PACKAGES, "").split()]
    return _limited([*_imported(assignment), *in_image]) + _limited(packages)


def _declared() -> list[str]:
    """The image and the platforms are Linux, so only a marker that names an extra counts."""
    found = []
    for line in metadata.requires("grader") or ():
        requirement, _, marker = line.partition(";")
        if "extra" not in marker or _IMAGES_EXTRA in marker:
            found.append(requirement.strip())
    return found


def _by_name(requirements: Iterable[str]) -> dict[str, str]:
    """Of two for one library, the later counts."""
    return {_name(requirement): requirement for requirement in requirements}


def _name(requirement: str) -> str:
    parts = _REQUIREMENT.fullmatch(requirement)
    return re.sub(r"[-_.]+", "-", parts[1]).lower() if parts else requirement


def _limited(requirements: Iterable[str]) -> list[str]:
    """Each up to the version that is installed here, so that an older Python gets the nearest."""
    limited = []
    for name, requirement in _by_name(requirements).items():
        parts = _REQUIREMENT.fullmatch(requirement)
        installed = next(iter(metadata.distributions(name=name)), None) if parts else None
        if parts and installed and (not parts[3] or requirement in _declared()):
            # A limit cannot name a build, such as the `cpu` of 2.1.0+cpu.
            requirement += f"{',' if parts[3] else ''}<={installed.version.partition('+')[0]}"
        limited.append(requirement)
    return limited


def _imported(assignment: Assignment) -> list[str]:
    """The installed libraries that the assignment's own files import."""
    names = [
        name for name in (*assignment.files, *assignment.given, RUBRIC) if name.endswith(".py")
    ]
    modules: set[str] = set()
    for name in names:
        for node in ast.walk(ast.parse((assignment.folder / name).read_bytes())):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                modules.add(node.module)
    own = {"grader", *SELF_CHECK, *(part for n in names for part in Path(n).with_suffix("").parts)}
    others = {module.partition(".")[0] for module in modules} - own - sys.stdlib_module_names
    providers = metadata.packages_distributions() if others else {}
    return sorted({name for module in others for name in providers.get(module, ())})
