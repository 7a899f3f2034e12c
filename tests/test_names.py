"""The engine's vocabulary, as the glossary in docs/architecture.md has it."""

import ast
import re
from collections import Counter

from tests.support.grading import ROOT

CLASSES = Counter(
    node.name.lstrip("_")
    for path in (ROOT / "grader").rglob("*.py")
    for node in ast.parse(path.read_bytes()).body
    if isinstance(node, ast.ClassDef)
)


def test_no_two_classes_share_a_name():
    assert [name for name, count in CLASSES.items() if count > 1] == []


def test_each_word_of_the_glossary_is_a_class():
    glossary = (ROOT / "docs/architecture.md").read_text().split("## Glossary")[1].split("\n## ")[0]
    words = re.findall(r"^\| `(\w+)` \|", glossary, re.M)
    assert len(words) > 20 and set(words) <= set(CLASSES)
