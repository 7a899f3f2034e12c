"""Not written yet."""


def arrays() -> None:
    raise NotImplementedError
