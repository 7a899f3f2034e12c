"""For staff only."""

SEED = 7310429581

GUIDES = {
    "2g.explanation": (
        "1: the training error starts near zero and rises with k. "
        "1: the test error falls, and levels off near the training rate. "
        "2: a few examples can be fitted exactly, noise included, which generalises badly; "
        "more examples reduce that variance."
    ),
}
