"""Not written yet."""


def drawn_from() -> None:
    raise NotImplementedError
