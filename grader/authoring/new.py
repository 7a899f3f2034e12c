"""Starting an assignment from a small working one."""

from __future__ import annotations

import os
import re
import secrets
from pathlib import Path
from string import Template

from grader.errors import UsageError
from grader.files import write_atomically

TEMPLATES = Path(__file__).with_name("new_files")


def create(course: Path, id: str) -> list[Path]:
    """Write `reference/ID/`, and return its files."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}", id):
        raise UsageError(f"{id!r} cannot be an ID. Use up to 64 letters, digits, ., - and _.")
    folder = course / "reference" / id
    if os.path.lexists(folder):
        raise UsageError(f"{folder} exists already. Choose another ID.")
    seed = secrets.token_hex(16)
    paths = []
    for template in sorted(TEMPLATES.glob("*.in")):
        paths.append(folder / template.stem)
        text = Template(template.read_text("utf-8")).substitute(seed=seed)
        write_atomically(paths[-1], text.encode())
    return paths
