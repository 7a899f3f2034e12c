"""What every stock check passes on to `holds` or `compares`."""

from grader.rubric.parts import Options


class StockOptions(Options, total=False):
    """A check's usual options, and a name and a title in place of the stock ones.

    Example:
        follows_labels(part, "KNN.fit", neighbours, points=1, name="learns", seconds=20)
    """

    name: str
    title: str
