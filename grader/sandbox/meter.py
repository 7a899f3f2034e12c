"""What a batch is charged: its CPU time or the time it slept, whichever is more.

Waiting for a busy core is neither, so load does not move marks.
"""

from __future__ import annotations

TICK = 0.02  # seconds between looks at a silent worker
IMPORT_ALLOWANCE = 10.0  # seconds per process; bounded, because the worker reports its imports


class Meter:
    """Clocks are a process's CPU time in nanoseconds."""

    def __init__(self, clock: int) -> None:
        self._start = clock
        self._asleep = 0.0
        self._allowance = IMPORT_ALLOWANCE
        self._import_began: int | None = None

    def charged(self, clock: int) -> float:
        return max((clock - self._start) / 1e9 - self._import_time(clock), self._asleep)

    def restart(self, clock: int) -> None:
        """Whatever the process uses from now on is charged to its next batch."""
        self.end_import(clock)
        self._start, self._asleep = clock, 0.0

    def slept(self) -> None:
        if self._import_began is not None and self._allowance >= TICK:
            self._allowance -= TICK
        else:
            self._asleep += TICK

    def begin_import(self, clock: int) -> None:
        if self._import_began is None:
            self._import_began = clock

    def end_import(self, clock: int) -> None:
        excused = self._import_time(clock)
        self._allowance -= excused
        self._start += round(excused * 1e9)
        self._import_began = None

    def _import_time(self, clock: int) -> float:
        if self._import_began is None:
            return 0.0
        return max(min((clock - self._import_began) / 1e9, self._allowance), 0.0)
