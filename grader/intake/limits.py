"""How much a submission may hold. Each limit is well above what students bring."""

from __future__ import annotations

from grader.errors import UsageError

MB = 1_000_000

ARCHIVE_BYTES = 500 * MB
ENTRIES = 60_000
NESTING = 4
UNPACKED_BYTES = 1_000 * MB
# Padding is slow to unpack, so a small archive gets less: the floor, plus its size times the ratio.
UNPACKED_FLOOR = 150 * MB
UNPACKED_RATIO = 10
INDEX_BYTES = 20 * MB  # a zip's list of files, or one tar header

CODE_FILES = 2_000
CODE_FILE_BYTES = 5 * MB
CODE_BYTES = 30 * MB
NOTEBOOK_BYTES = 100 * MB  # with its outputs
NOTEBOOK_CELLS = 20_000
OLD_NOTEBOOK_BYTES = 20 * MB  # before format 4

TEXT_BYTES = 30 * MB  # of write-ups that are searched for code
STRAY_README_BYTES = 200  # a README that is no longer than this is no write-up

# Data past these is left out, not refused.
DATA_FILES = 500
DATA_FILE_BYTES = 10 * MB
DATA_BYTES = 30 * MB


class OverLimit(UsageError):
    def __init__(self, what: str) -> None:
        super().__init__(f"{what}. Hand in only your code and write-up.")


def check_size(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise OverLimit(f"{what} is over the limit of {limit // MB:,} MB")


def check_count(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise OverLimit(f"The submission is over the limit of {limit:,} {what}")


class Budget:
    """What one submission has used, over all of its archives."""

    def __init__(self) -> None:
        self._entries = 0
        self._unpacked = 0
        self._allowed = UNPACKED_FLOOR

    def allow_for(self, size: int) -> None:
        """Make room for a file of this size on disk."""
        self._allowed = min(self._allowed + UNPACKED_RATIO * size, UNPACKED_BYTES)

    def count(self, entries: int) -> None:
        self._entries += entries
        check_count("files and folders", self._entries, ENTRIES)

    def unpack(self, size: int) -> None:
        self._unpacked += size
        check_size("The submission's unpacked size", self._unpacked, self._allowed)
