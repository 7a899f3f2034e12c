"""Serves a download of a course data file by its name, and refuses any other as our lack."""

from __future__ import annotations

import io
import os
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.languages.python.loading.faults import Unprovided
from grader.languages.python.loading.hooks import when_imported
from grader.languages.python.surroundings import writing
from grader.program import Program

_FETCHERS = ("://", "wget", "curl", "gdown", "pip install")

#: What has been refused since the list was last cleared. The program may have caught the error.
refusals: list[Unprovided] = []


def prepare(program: Program) -> None:
    paths = {name: os.path.abspath(path) for name, path in program.data.items()}
    when_imported("urllib.request", partial(_serve_urllib, paths))
    when_imported("requests", partial(_serve_requests, paths))
    when_imported("subprocess", _refuse_fetching_commands)


def _refused(what: str) -> Unprovided:
    writing.discard_if_empty()  # or the code that reads it would seem to be at fault
    refusals[:] = [Unprovided("download", f"It needs {what[:200]}, but grading has no network.")]
    return refusals[0]


def _content(paths: dict[str, str], url: str) -> bytes:
    from urllib.parse import unquote, urlsplit

    name = unquote(urlsplit(url).path).rpartition("/")[2]
    if name not in paths:
        raise _refused(url)
    return Path(paths[name]).read_bytes()


def _serve_urllib(paths: dict[str, str], module: ModuleType) -> None:
    open_really = module.OpenerDirector.open

    def respond(opener: object, request: Any, *args: Any, **kwargs: Any) -> Any:
        from email.message import Message

        url = getattr(request, "full_url", request)
        if not url.startswith(("http:", "https:", "ftp:")):
            return open_really(opener, request, *args, **kwargs)
        response = module.addinfourl(io.BytesIO(_content(paths, url)), Message(), url, 200)
        response.msg = response.reason = "OK"
        return response

    module.OpenerDirector.open = respond


def _serve_requests(paths: dict[str, str], module: ModuleType) -> None:
    def request(session: object, method: str, url: str, *_: object, **__: object) -> Any:
        response = module.Response()
        response.raw = io.BytesIO(_content(paths, url))
        response.status_code, response.reason, response.url = 200, "OK", url
        return response

    module.Session.request = request


def _refuse_fetching_commands(module: ModuleType) -> None:
    start = module.Popen.__init__

    def refuse_or_start(process: Any, args: Any, *rest: Any, **options: Any) -> None:
        command = " ".join(map(str, args)) if isinstance(args, list | tuple) else str(args)
        if any(word in command for word in _FETCHERS):
            raise _refused(f"`{command}`")
        start(process, args, *rest, **options)

    module.Popen.__init__ = refuse_or_start
