"""The options that a stock check hands on to `holds` or `compares`."""

from grader.rubric.parts import Options


class ItemOptions(Options, total=False):
    """With `name` and `title`, which take the place of the stock check's own."""

    name: str
    title: str
