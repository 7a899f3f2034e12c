"""Seeded synthetic classes, written as each platform's download, and a tiny course to mark them.

people = make_class(300, {"right": files, "wrong": other_files}, shares=[2, 1])
download = write_download(people, "canvas", folder / "submissions.zip")
"""

import csv
import io
import random
import zipfile
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone

LAYOUTS = ["folder", "canvas", "gradescope", "markus", "moodle"]
DUE = datetime(2027, 3, 1, 23, 59, tzinfo=timezone.utc)

_SURNAMES = ["Student", "Étudiant", "Студент", "学生", "O'Student", "Öğrenci"]


@dataclass
class Person:
    number: int
    name: str
    kind: str
    files: dict[str, bytes]
    submitted: datetime = DUE - timedelta(hours=1)
    earlier: dict[str, bytes] = field(default_factory=dict)  # an attempt that must not be graded

    @property
    def student_number(self):
        return f"{self.number:06}"

    @property
    def login(self):
        return self.name.replace(" ", "").replace("'", "").lower()

    def id_in(self, layout):
        """The ID of this person's row, when the download is in this layout."""
        own = {"canvas": f"{70000 + self.number}", "moodle": f"{500 + self.number}"}
        return self.login if layout == "markus" else own.get(layout, self.student_number)


def make_class(size, kinds, *, shares=None, earlier=None, seed=0):
    """`kinds` maps a label to files, and each is used. Every tenth student has `earlier` too.

    Each student's Python files end in a comment of their own, so no two are the same.
    """
    rng = random.Random(seed)
    labels = [*kinds, *rng.choices(list(kinds), shares, k=size)][:size]
    rng.shuffle(labels)
    people = []
    for number, label in enumerate(labels, 1):
        signature = f"\n# Student {number:03}\n".encode()
        files = {n: c + signature if n.endswith(".py") else c for n, c in kinds[label].items()}
        person = Person(number, f"{rng.choice(_SURNAMES)} {number:03}", label, files)
        if earlier and number % 10 == 0 and earlier.keys() == files.keys():
            person.earlier = earlier
        people.append(person)
    return people


def write_download(people, layout, path):
    """A zip if `path` ends in .zip, and otherwise a folder."""
    files = {name: data for person in people for name, data in _FILES[layout](person).items()}
    if layout == "gradescope":
        files["submission_metadata.yml"] = "".join(["---\n", *map(_metadata, people)]).encode()
        files = {f"assignment_1_export/{name}": data for name, data in files.items()}
    return write_files(files, path)


def write_files(files, path):
    if path.suffix == ".zip":
        path.write_bytes(zipped(files))
        return path
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content)
    return path


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def _within(prefix, files):
    return {prefix + name: content for name, content in files.items()}


def _folder(person):
    id = person.student_number
    if person.earlier:
        return {f"{id}.zip": zipped(person.earlier), f"{id} (1).zip": zipped(person.files)}
    if person.number % 2:
        return _within(f"{id}/", person.files)
    return {f"{id}.zip": zipped(person.files)}


def _canvas(person):
    files = {}
    for attempt, own in enumerate([person.earlier, person.files]):
        late = "LATE_" if attempt and person.submitted > DUE else ""
        for index, (name, content) in enumerate(own.items()):
            number = 1_000_000 * (attempt + 1) + 100 * person.number + index
            name = name.replace(".", "-1.", 1) if attempt and person.earlier else name
            files[f"{person.login}_{late}{person.id_in('canvas')}_{number}_{name}"] = content
    return files


def _gradescope(person):
    latest = _within(f"submission_{9000 + person.number}/", person.files)
    return latest | _within(f"submission_{person.number}/", person.earlier)


def _metadata(person):
    attempts = {9000 + person.number: person.submitted}
    if person.earlier:
        attempts[person.number] = person.submitted - timedelta(days=1)
    return "".join(
        f"submission_{number}:\n"
        f"  :submitters:\n"
        f'  - :name: "{person.name}"\n'
        f"    :sid: {person.student_number}\n"
        f"    :email: student{person.number}@example.edu\n"
        f"  :created_at: {time.astimezone(timezone.utc):%Y-%m-%d %H:%M:%S}.000000000 Z\n"
        f"  :score: 0.0\n"
        f"  :results:\n    tests:\n    - name: one\n      output: |-\n        a\n\n        b\n"
        f"  :history: []\n"
        for number, time in attempts.items()
    )


def _markus(person):
    return _within(f"{person.login}/", person.files)


def _moodle(person):
    return _within(f"{person.name}_{person.id_in('moodle')}_assignsubmission_file/", person.files)


_FILES = dict(zip(LAYOUTS, [_folder, _canvas, _gradescope, _markus, _moodle], strict=True))


# The tiny course: 4 points for `mean`, 2 for `spread` and 4 for prose.

_SOLUTION = """\
def mean(x):
    return x.sum() / len(x)


def spread(x):
    return x.max() - x.min()
"""

_RUBRIC = """\
from grader import Assignment, Late, recipe, scalar

assignment = Assignment("Two statistics", seconds=0.2, late={late})
code = assignment.file("stats.py")
code.function("mean", {{"mean": scalar}})
code.function("spread", {{"spread": scalar}})


@recipe(n=[3, 4, 7])
def sample(rng, n):
    return rng.normal(5, 2, size=n)


one = assignment.question("1", "The mean", option={options[0]!r})
one.matches("mean", sample, points=4, cases=5)
two = assignment.question("2", "The spread", option={options[1]!r})
two.matches("spread", sample, points=2, cases=5)
assignment.question("3", "Discussion").prose("why", "Says when they mislead", points=4)
"""

_MISTAKES = """\
from grader import Mistake

MISTAKES = [Mistake("mean", "sum for mean", change={" / len(x)": ""}, hint="Divide by `len(x)`.")]
"""


def write_tiny_course(folder, *, late="Late(days=3, per_day=0.1)", options=(None, None)):
    """Its one assignment is `tiny`."""
    files = {
        "stats.py": _SOLUTION,
        "rubric.py": _RUBRIC.format(late=late, options=options),
        "mistakes.py": _MISTAKES,
        "marking.py": 'SEED = 1\nGUIDES = {"3.why": "2 for outliers, 2 for skew."}\n',
    }
    return write_files({f"reference/tiny/{n}": text.encode() for n, text in files.items()}, folder)


def _changed(old, new):
    return {"stats.py": _SOLUTION.replace(old, new).encode()}


TINY_WORK = {
    "right": {"stats.py": _SOLUTION.encode()},
    "known mistake": _changed(" / len(x)", ""),
    "unknown mistake": _changed("x.max() - x.min()", "x.std()"),
    "hangs": _changed("return x.max() - x.min()", "while True:\n        pass"),
    "corrupt": {"work.zip": zipped({"stats.py": _SOLUTION.encode()})[:60]},
}
#: As marks.csv has them, before staff mark the prose.
TINY_SCORES = {
    "right": "6",
    "known mistake": "2",
    "unknown mistake": "4",
    "hangs": "4",
    "corrupt": "",
}


def tiny_class(size, seed=0):
    shares = [60, 20, 16, 1, 3]
    return make_class(size, TINY_WORK, shares=shares, earlier=_changed("return", "0 *"), seed=seed)
