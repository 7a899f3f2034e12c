"""The Jinja environment of every page that the engine writes.

Templates are named from the package's root. A page extends `report/templates/base.html`.
"""

from __future__ import annotations

import hashlib
import re
import shlex
from base64 import b64encode
from contextlib import suppress
from functools import cache
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket
from markupsafe import Markup, escape

from grader.errors import UsageError
from grader.files import cache_folder, write_atomically
from grader.report import wording

_CODE = re.compile(r"`([^`\n]+)`")


@cache
def environment() -> jinja2.Environment:
    folder = cache_folder()
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent.parent),
        bytecode_cache=_CompiledTemplates(folder) if folder else None,
        autoescape=True,
        finalize=_finalize,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    pages.filters.update(
        prose=_prose,
        number=wording.number,
        signed=wording.signed,
        points=wording.points,
        counted=wording.counted,
        base64=_base64,
        policy_hash=_policy_hash,
    )
    pages.globals["status_words"] = wording.STATUS_WORDS
    return pages


def render_text_file(name: str, **facts: object) -> bytes:
    """A template that is no page, such as a script. Nothing in it is escaped."""
    templates = jinja2.Environment(
        loader=environment().loader,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters.update(number=wording.number, quote=shlex.quote)
    return templates.get_template(name).render(facts).encode()


class _CompiledTemplates(jinja2.BytecodeCache):
    """Saves compiling on each run. Jinja itself checks the template's and Python's versions."""

    def __init__(self, folder: Path) -> None:
        # The environment's settings shape the compiled code too, and they are in this file.
        settings = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:16]
        self._folder = folder / f"jinja-{jinja2.__version__}-{settings}"

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):  # absent or damaged: compile again
            bucket.bytecode_from_string((self._folder / bucket.key).read_bytes())

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(UsageError):
            write_atomically(self._folder / bucket.key, bucket.bytecode_to_string())


def _finalize(value: object) -> object:
    return wording.printable(value) if type(value) is str else value


def _prose(text: str) -> Markup:
    """Plain text in which backticks mark code."""
    return Markup(_CODE.sub(r"<code>\1</code>", str(escape(wording.printable(text)))))


def _base64(data: bytes) -> Markup:
    return Markup(b64encode(data).decode())


def _policy_hash(source: str) -> Markup:
    """How a Content-Security-Policy allows one inline style sheet or script."""
    return Markup("'sha256-{}'").format(_base64(hashlib.sha256(source.encode()).digest()))
