"""Gradescope: a folder for each submission, and a YAML file of who handed it in and when."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime, timezone
from typing import IO

import msgspec
from dateutil import parser
from msgspec import Struct

from grader.classroom.lms.download import READ_ERRORS, Downloaded
from grader.classroom.lms.layouts.tree import HandIn, Tree, split
from grader.classroom.roster import Student, fold
from grader.errors import UsageError

METADATA = "submission_metadata.yml"
_BULK = re.compile(rb"  :(results|history):")
_NULLS = ("", "~", "null")


def _symbol(name: str) -> str:
    return f":{name}"


class _Submitter(Struct, rename=_symbol):
    name: str = ""
    sid: str = ""
    email: str = ""


class _HandedIn(Struct, rename=_symbol):
    submitters: list[_Submitter] | str = ""  # a null is read as text
    created_at: str = ""

    @property
    def people(self) -> list[_Submitter]:
        return [] if isinstance(self.submitters, str) else self.submitters

    @property
    def time(self) -> datetime | None:
        if self.created_at in _NULLS:
            return None
        moment = parser.parse(self.created_at)
        return moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)  # as YAML has it


def recognises(tree: Tree) -> bool:
    return METADATA in tree


def hand_ins(tree: Tree, known: Collection[str]) -> list[HandIn]:
    if METADATA not in tree:
        raise UsageError(f"A download from Gradescope has a {METADATA}, and this one has none.")
    records = _read(tree[METADATA])
    folders, loose = split(tree)
    emails: dict[str, set[str]] = defaultdict(set)
    for person in (person for record, _ in records.values() for person in record.people):
        emails[person.sid].add(fold(person.email))

    def identify(person: _Submitter, folder: str) -> str:
        unique = person.sid not in _NULLS and len(emails[person.sid]) == 1
        return person.sid if unique else person.email or f"{folder} {person.name}"

    latest: dict[str, HandIn] = {}
    found = []
    for folder in sorted(records, key=lambda name: _age(records[name][1]), reverse=True):
        record, time = records[folder]
        files = folders.get(folder) or ({folder: loose[folder]} if folder in loose else {})
        people = {identify(person, folder): person for person in record.people}
        hand_in = HandIn([], files)
        for id in latest.keys() & people:
            latest[id].superseded += files.values()
        for id, person in people.items():
            if latest.setdefault(id, hand_in) is hand_in:
                aliases = [person.email] if person.email else []
                hand_in.students.append(Student(id, person.name, aliases=aliases, submitted=time))
        if not people:
            note = "Gradescope names no submitter."
            hand_in.students.append(Student(folder, submitted=time, notes=[note]))
        if len(hand_in.students) > 1:
            for student in hand_in.students:
                student.group = " + ".join(sorted(member.id for member in hand_in.students))
        found.append(hand_in)
    return [hand_in for hand_in in found if hand_in.students]


def _age(time: datetime | None) -> float:
    return time.timestamp() if time else 0.0


def _read(file: Downloaded) -> dict[str, tuple[_HandedIn, datetime | None]]:
    import yaml

    # The base loader leaves every value as text, so 00123 is not taken for an octal number.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        with file.open() as stream:
            loaded = yaml.load(b"".join(_without_results(stream)), loader)
        records = msgspec.convert(loaded, dict[str, _HandedIn])
        return {name: (record, record.time) for name, record in records.items()}
    except (yaml.YAMLError, ValueError, msgspec.ValidationError, *READ_ERRORS) as error:
        raise UsageError(f"{file.path} cannot be read: {' '.join(str(error).split())}") from None


def _without_results(stream: IO[bytes]) -> Iterator[bytes]:
    """Gradescope's own results, of every attempt, can be a thousand times the rest."""
    skipping = False
    for line in stream:
        if line.strip() and not line.startswith((b"   ", b"  -")):
            skipping = bool(_BULK.match(line))
        if not skipping:
            yield line
