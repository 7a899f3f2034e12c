"""Runs programs in confined workers. `protocol` is the interface; docs/security.md the promise."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from grader.errors import UsageError
from grader.sandbox.host import available_layers, holds

if TYPE_CHECKING:
    from grader.sandbox.protocol import Sandbox


def open_sandbox(*, trust: bool = False, private: Sequence[Path] = ()) -> Sandbox:
    """Start a sandbox, without waiting for it or importing NumPy.

    Each worker proves that it cannot open the `private` paths before it runs a program. `trust`
    accepts whatever confinement this system offers, which may be none.
    """
    layers = available_layers(trust)
    if not trust and not holds(layers):
        raise UsageError(
            "Student code cannot be confined here: that needs Linux, with Landlock or as root. "
            'Grade in Docker: docker run --rm -v "$PWD:/work" grader SUBMISSION '
            "(or, if the code is your own, add --trust)."
        )
    if not layers:
        from grader.sandbox.portable import PortableSandbox

        return PortableSandbox()
    from grader.sandbox.forked import ForkSandbox

    return ForkSandbox(layers, private if holds(layers) else ())
