"""Reading .m files, which needs no Octave."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.languages.octave.finding import OctaveFinder
from grader.languages.octave.outlining import outline
from grader.program import Program, Rule, Wanted

WANTED = [Wanted("fit", "work.py"), Wanted("step", "work.py", ("stepp",))]
MUST_CALL = Rule("must_call", ("fit",), ("step",))


def code(name, body="y = x + 1;"):
    return f"function y = {name}(x)\n{body}\nend\n"


def outline_of(files, rules=()):
    encoded = {
        path: text.encode() if isinstance(text, str) else text for path, text in files.items()
    }
    return outline(OctaveFinder(Program(files=encoded, wanted=WANTED)), rules)


@pytest.mark.parametrize(
    ("files", "chosen"),
    [
        ({"step.m": code("fit")}, "step.m"),
        ({"step.m": code("step", ""), "stepp.m": code("stepp")}, "stepp.m"),
        ({"step.m": code("step"), "stepp.m": code("stepp", "y = step(x);")}, "step.m"),
        ({"step.m": code("step", "y = zeros(size(x));")}, "step.m"),
        ({"Step (1).m": code("step")}, "Step (1).m"),
        ({"a/b/step.m": code("step"), "old/step.m": code("step", "y = x;")}, "a/b/step.m"),
        ({"fit.m": code("fit") + code("step"), "step.m": code("step")}, "step.m"),
        ({"step.m": "clear all\n" + code("step") + "step(1)"}, "step.m"),
        ({"step.m": code("step").replace("\n", "\r\n").encode("utf-16")}, "step.m"),
        ({"step.m": b"% caf\xe9\n%{\nx = 1\n%}\n" + code("step").encode()}, "step.m"),
        ({"step.m": "function y = step(x\ny = x;\nend"}, "step.m"),
    ],
)
def test_the_answer_is_found(files, chosen):
    definition = outline_of(files).definitions["step"]
    assert (definition.listing.start.file, definition.parameters[:1]) == (chosen, ["x"])


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"step.m": code("step", "n = 0; y = zeros(3, 1); return")}, "placeholders"),
        ({"step.m": code("step", ""), "old/step.m": code("step")}, "placeholders"),
        ({"step.m": "y = x + 1;"}, "should begin with the template's `function` line"),
        ({"steps.m": code("steps")}, "Did you mean steps.m?"),
        ({}, "It belongs in step.m."),
    ],
)
def test_absence_is_explained(files, reason):
    assert reason in outline_of(files).absent["step"]


def test_only_real_rivals_are_left_to_a_person():
    files = {"a/step.m": code("step"), "b/step.m": code("step", "y = x+1;  % the same")}
    assert not outline_of(files).ambiguous
    files["b/step.m"] = code("step", "y = ones(1, 2) * x;")
    assert "a/step.m and in b/step.m" in outline_of(files).ambiguous["step"]


@pytest.mark.parametrize(
    ("body", "calls"),
    [
        ("y = x' * step(x)';", True),
        ("y = x ' * stepp(x) ';", True),
        ("disp('100%'); y = [x(end)' step(x)];", True),
        ("y = feval('step', x);", True),
        ("y = helper(x);", True),
        ("y = inner(x);\nend\nfunction y = inner(x)\ny = step(x);", True),
        ("y = x;\nend\nfunction y = unused(x)\ny = step(x);", False),
        ("y = x; % step(x)\n%{\nstep(x)\n%}", False),
        ("y = [x ' step(x) ' \"step\"]; disp 'step'", False),
        ("step = x; y = step + x.step ... step(x)\n;", False),
    ],
)
def test_must_call(body, calls):
    files = {"fit.m": code("fit", body), "helper.m": code("helper", "y = step(x);")}
    assert (not outline_of(files, [MUST_CALL]).breaches) == calls


def test_no_loops_follows_helpers_but_not_graded_functions():
    loop = "y = x;\ndo y--; until y < 0"
    files = {"step.m": code("step", loop), "helper.m": code("helper", loop)}

    def breaches(body):
        rule = Rule("no_loops", ("fit",))
        found = outline_of({**files, "fit.m": code("fit", body)}, [rule]).breaches
        return [breach.frame.place for breach in found]

    assert breaches("y = step(x); % for") == []
    assert breaches("y = helper(x);") == ["helper.m, line 3"]
    assert breaches("y = arrayfun(@sin, x);") == ["fit.m, line 2"]


@pytest.mark.parametrize(("line", "count"), [("x = 1;\n", 200_000), ("1; function f, end\n", 2000)])
def test_a_huge_file_is_left_unread(line, count):
    made = outline_of({"step.m": code("step"), "numbers.m": line * count})
    assert "step" in made.definitions and "Did not read numbers.m" in made.notes[0]


PIECES = [
    *"()[]{}'\"=,;.%\n x1",
    "function ",
    "end",
    "if ",
    "step",
    "fit",
    "...",
    "\n%{\n",
    "\n%}\n",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), st.booleans())
def test_any_text_is_either_found_or_absent(text, has_header):
    made = outline_of({"fit.m": "function " * has_header + text, "other.m": text}, [MUST_CALL])
    is_written = "fit" in made.definitions and bool(made.definitions["fit"].name)
    assert is_written != ("fit" in made.absent)
