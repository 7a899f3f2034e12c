"""What a file is, going by its name or its first bytes."""

from __future__ import annotations

import re
from typing import Literal

from grader.intake.definitions import OCTAVE_DEFINITION, PYTHON_DEFINITION
from grader.intake.limits import STRAY_README_BYTES
from grader.intake.text import decode

Kind = Literal["junk", "code", "archive", "write-up", "data", "unknown"]

HEAD_BYTES = 512

_JUNK_FOLDERS = {"__MACOSX", "__pycache__", "site-packages", "dist-packages", "node_modules"}
_JUNK_FILES = {"thumbs.db", "desktop.ini", "pyvenv.cfg"}
_JUNK_FILES |= {"requirements.txt", "result.json", "selfcheck-result.json"}
#: Near the top of the pages that the grader writes.
_OUR_MARK = re.compile(rb"<!-- (grader|kit) -->")
#: A folder that holds one of these is a Python environment, whatever it is called.
ENVIRONMENT_MARKERS = {"pyvenv.cfg", "conda-meta"}
ENVIRONMENT_PARTS = ("bin", "Scripts", "lib", "Lib", "include", "Include", "share", "etc")

_SUFFIXES: dict[Kind, str] = {
    "archive": "zip tar tgz gz tbz2 bz2 txz xz rar 7z zst",
    "write-up": "pdf tex docx doc odt rtf pages md rmd qmd html htm "
    "png jpg jpeg heic tif tiff webp",
    "data": "npz npy mat csv tsv dat pkl pickle h5 pt pth xlsx",
    "junk": "pyc pyo so dll dylib exe whl jar pptx bak orig swp asv aux log toc",
}
_KINDS = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
TEXT_DOCUMENTS = {"tex", "md", "rmd", "qmd", "html", "htm"}
_ZIPPED_DOCUMENTS = {"docx", "odt", "pages"}
# Browsers and editors add a second extension; some platforms put a copy's number after the first.
_CODE_NAME = re.compile(r"(.+?)\.(py|ipynb|m)(?:(?: ?\(\d+\)|-\d+)?\.(?:txt|json|py))?", re.I)
_SIGNATURES = {
    b"PK\x03\x04": "zip",
    b"PK\x05\x06": "zip",
    b"\x1f\x8b": "gzip",
    b"BZh": "bz2",
    b"\xfd7zXZ\x00": "lzma",
    b"Rar!\x1a": "RAR",
    b"7z\xbc\xaf": "7z",
    b"\x28\xb5\x2f\xfd": "Zstandard",
}


def suffix_of(path: str) -> str:
    _, dot, suffix = path.rpartition("/")[2].rpartition(".")
    return suffix.lower() if dot else ""


def is_junk_folder(name: str) -> bool:
    return name.startswith(".") or name in _JUNK_FOLDERS


def kind_of(path: str) -> Kind:
    *folders, name = path.split("/")
    hidden = name.startswith((".", "~$")) or name.endswith("~") or name.lower() in _JUNK_FILES
    if hidden or any(map(is_junk_folder, folders)):
        return "junk"
    return "code" if _CODE_NAME.fullmatch(name) else _KINDS.get(suffix_of(name), "unknown")


def is_write_up(path: str, size: int, content: bytes) -> bool:
    """A report from an earlier run, the kit's README and a README of a line or two are not."""
    is_readme = path.rpartition("/")[2].lower().startswith("readme")
    is_ours = path.endswith(("report.html", "README.md")) and _OUR_MARK.search(content[:HEAD_BYTES])
    return not (is_ours or (is_readme and size <= STRAY_README_BYTES))


def archive_format(path: str, head: bytes) -> str | None:
    if suffix_of(path) in _ZIPPED_DOCUMENTS:
        return None
    if head[257:263] in (b"ustar\0", b"ustar "):
        return "tar"
    return next((name for start, name in _SIGNATURES.items() if head.startswith(start)), None)


def code_name(path: str, content: bytes) -> str | None:
    """The path with the extension that its content calls for, or None if it is not code."""
    named = _CODE_NAME.fullmatch(path)
    stem = named[1] if named else path.removesuffix(f".{suffix_of(path)}")
    text = decode(content[:200_000])
    if text.lstrip().startswith("{") and '"cell_type"' in text:
        return f"{stem}.ipynb"
    if named:
        exported = path.lower().endswith(".py")
        script = named[2].lower() == "ipynb" and (exported or PYTHON_DEFINITION.search(text))
        return f"{stem}.py" if script else f"{stem}.{named[2].lower()}"
    if "\0" in text or text.startswith("%PDF"):
        return None
    if PYTHON_DEFINITION.search(text):
        return f"{stem}.py"
    return f"{stem}.m" if OCTAVE_DEFINITION.search(text) and ";\n" in text else None
