"""Reads a submission into memory."""

from __future__ import annotations

import io
import zipfile
from pathlib import Path
from typing import BinaryIO

from grader.errors import UsageError
from grader.intake.submission import Submission


def read_submission(source: Path | BinaryIO, name: str | None = None) -> Submission:
    """Read a folder, a zip archive or one file."""
    name = name or (source.name if isinstance(source, Path) else "submission.py")
    if isinstance(source, Path) and not source.exists():
        raise UsageError(f"{source} does not exist.")
    if isinstance(source, Path) and source.is_dir():
        paths = [p for p in sorted(source.rglob("*")) if p.is_file() and p.suffix != ".pyc"]
        return Submission(name, {p.relative_to(source).as_posix(): p.read_bytes() for p in paths})
    content = source.read_bytes() if isinstance(source, Path) else source.read()
    if not content.startswith(b"PK"):
        return Submission(name, {name: content})
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        return Submission(name, {member.filename: archive.read(member) for member in members})
