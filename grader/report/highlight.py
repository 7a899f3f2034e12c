"""Source code as lines of coloured HTML."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from markupsafe import Markup, escape

from grader.report.wording import printable

if TYPE_CHECKING:
    from pygments.lexer import Lexer

# Lexers backtrack, so what is larger than this is shown without colour.
MAX_LEXED = 8_000
MAX_LEXED_LINE = 400
MAX_SHOWN = 40_000

_CLASSES = {
    "Token.Comment": "comment",
    "Token.Keyword": "keyword",
    "Token.Operator.Word": "keyword",
    "Token.Literal.String.Doc": "comment",
    "Token.Literal.String": "string",
    "Token.Literal.Number": "number",
    "Token.Name.Builtin": "name",
    "Token.Name.Class": "name",
    "Token.Name.Function": "name",
}


def highlight(code: str, language: str) -> list[Markup]:
    code = printable(code, MAX_SHOWN).rstrip()
    plain = code.split("\n")
    if len(code) > MAX_LEXED or max(map(len, plain)) > MAX_LEXED_LINE:
        return list(map(escape, plain))
    lines = [""]
    for _, token, text in _lexer(language).get_tokens_unprocessed(code + "\n"):
        style = _css_class(token)
        first, *rest = (
            f'<span class="{style}">{part}</span>' if style and part else part
            for part in str(escape(text)).split("\n")
        )
        lines[-1] += first
        lines += rest
    return list(map(Markup, lines[:-1]))


@cache
def _lexer(language: str) -> Lexer:
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(language if language in ("python", "octave") else "text")


@cache
def _css_class(token: object) -> str:
    return next((style for kind, style in _CLASSES.items() if str(token).startswith(kind)), "")
