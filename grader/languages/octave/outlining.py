"""Describes what was found, and checks the handout's rules against it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from grader.languages.octave.finding import OctaveFinder
from grader.languages.octave.source import MFile, MFunction, assigned_names
from grader.languages.octave.tokens import LOOPS, Token
from grader.program import Breach, Definition, Outline, Rule
from grader.result import Frame

_LOOPING_FUNCTIONS = {"arrayfun", "cellfun", "structfun"}


class _Mention(NamedTuple):
    """A keyword, or a name that is not a variable."""

    name: str
    token: Token
    code: MFunction | MFile


def outline(finder: OctaveFinder, rules: Sequence[Rule]) -> Outline:
    """`no_imports` names Python's modules, so no Octave code breaks it."""
    made = Outline(absent=dict(finder.absent), ambiguous=dict(finder.ambiguous))
    for template in (f for source in finder.sources for f in source.functions):
        if template.name in finder.wanted:
            made.definitions[finder.wanted[template.name].name] = Definition(template.listing)
    for name, home in finder.homes.items():
        is_callable = home.is_primary and home.source.stem == home.name
        module = home.source.stem if is_callable else ""
        known = {*finder.homes, *finder.helpers, *finder.spares} - {name}
        uses = sorted(known & {use.name for use in _reach(finder, name, finder.homes.values())})
        made.definitions[name] = Definition(home.listing, home.parameters, module, home.name, uses)
        if home.source.stem not in (name, *finder.wanted[name].aliases):
            made.notes.append(f"Found `{name}` in {home.source.path}.")
    made.notes += [
        f"Did not grade the other `{other.declared_name}` in {other.source.path}."
        for other in finder.passed_over
    ]
    if finder.unread:
        made.notes.append(f"Did not read {', '.join(finder.unread[:10])}: there is too much code.")
    checks = {"must_call": _must_call, "no_loops": _no_loops}
    made.breaches = [
        Breach(index, target, message, frame)
        for index, rule in enumerate(rules)
        for target in rule.targets
        if rule.kind in checks and target in finder.homes
        for message, frame in checks[rule.kind](finder, rule, target)
    ]
    return made


def _must_call(finder: OctaveFinder, rule: Rule, target: str) -> Iterator[tuple[str, Frame]]:
    """Only graded functions can be required: any other is Python's."""
    wanted = finder.wanted
    used = {wanted[use.name].name for use in _reach(finder, target, ()) if use.name in wanted}
    if missing := [f"`{name}`" for name in rule.names if name in wanted and name not in used]:
        message = f"`{target}` does not call {', '.join(missing)}, as the handout requires."
        yield message, finder.homes[target].listing.start


def _no_loops(finder: OctaveFinder, rule: Rule, target: str) -> Iterator[tuple[str, Frame]]:
    for name, token, code in _reach(finder, target, finder.homes.values()):
        if token.kind == "keyword" and name in LOOPS:
            loop = f"a `{name}` loop"
        elif name in _LOOPING_FUNCTIONS:
            loop = f"`{name}`, which is a loop"
        else:
            continue
        source, own = (code, code.stem) if isinstance(code, MFile) else (code.source, code.name)
        who = f"`{target}`" if code is finder.homes[target] else f"`{target}`, through `{own}`,"
        yield f"{who} uses {loop}. The handout allows none here.", source.frame(token.line, own)
        return


def _reach(finder: OctaveFinder, target: str, exempt: Collection[MFunction]) -> Iterator[_Mention]:
    """All that the target and the student's code behind it use, nearest first."""
    known: dict[str, MFunction | MFile | None] = {
        **{name: finder.homes.get(wanted.name) for name, wanted in finder.wanted.items()},
        **finder.spares,
        **finder.helpers,
    }
    local = {s: {f.declared_name: f for f in s.functions[1:]} for s in finder.sources if s.primary}
    pending: list[MFunction | MFile] = [finder.homes[target]]
    seen = {None, *pending, *exempt}
    for code in pending:  # grows as it goes
        neighbours = local.get(code.source, {}) if isinstance(code, MFunction) else {}
        for use in _uses(code):
            yield use
            meaning = neighbours.get(use.name) or known.get(use.name)
            if meaning and meaning not in seen:
                seen.add(meaning)
                pending.append(meaning)


def _uses(code: MFunction | MFile) -> Iterator[_Mention]:
    body, parameters = (
        (code.script, []) if isinstance(code, MFile) else (code.body, code.parameters)
    )
    variables = set(parameters).union(*map(assigned_names, body))
    for statement in body:
        by_text = any(t.text in ("feval", "str2func", *_LOOPING_FUNCTIONS) for t in statement)
        for token in statement:
            if token.kind in ("name", "keyword") and token.text not in variables:
                yield _Mention(token.text, token, code)
            elif token.kind == "string" and by_text:
                yield _Mention(token.text[1:-1], token, code)
