import re

from hypothesis import given
from hypothesis import strategies as st

from grader.report import render_item_text, render_text
from grader.result import Evidence
from tests.report.samples import item, mixed, result


def test_the_summary_gives_the_mark_then_the_fixes_then_the_questions():
    text = " ".join(render_text(mixed()).split())
    order = ["Mark: 11.5 / 25", "5 points pending", "1. gradient (5 points, hw.py, line 8)"]
    order += ["is off", "asks for their sum", "2. predict", "2 part marks 3 / 8 Part 2"]
    order += ["Right, given your `gradient`", "2 / 2, 5 pending", "(extra credit)", "not count)"]
    places = [text.index(words) for words in order]
    assert places == sorted(places)
    assert text.count("asks for their sum") == 1


def test_colour_adds_only_colour_and_our_own_words_suit_any_console():
    plain, coloured = render_text(mixed()), render_text(mixed(), colour=True)
    assert re.sub(r"\x1b\[\d+m", "", coloured) == plain != coloured
    assert plain.isascii()


@given(st.text(st.characters(categories=["Cc", "Cs"]) | st.sampled_from("a[2J\u202e")))
def test_no_control_character_reaches_the_terminal(text):
    failed = item(text, text, "crashed", message=text, comment=text)
    failed.evidence = Evidence(printed=text, snippet=text)
    graded = result(failed, submission=text, notes=[text], fix_first=[text])
    assert re.sub("[\n\t]", "", render_text(graded) + render_item_text(failed)).isprintable()


def test_an_item_has_all_its_feedback():
    wrong, crashed = mixed().items[1], mixed().items[6]
    text = render_item_text(wrong)
    for part in wrong.message, wrong.diagnosis, "X, shape (3, 2)", "-0.4127*", "1e-06", "step 2":
        assert part in text
    assert text.endswith("\n" + wrong.evidence.snippet.rstrip())
    assert "hw.py, line 21, in predict\n    scores = X @ w\n" in render_item_text(crashed)


def test_an_item_without_feedback_gives_its_standing():
    assert render_item_text(item()) == "Passed."
    assert "our fault" in render_item_text(item(status="grader_error"))
