"""What a batch is charged: its CPU time or the time it slept, whichever is more.

Waiting for a busy core is neither, so load does not move marks.
"""

from __future__ import annotations

from typing import Literal

TICK = 0.02  # seconds between looks at a silent worker

#: What a worker may do at no charge. Each has an allowance, because it is the worker that reports.
Activity = Literal["import", "top level"]
IMPORT_ALLOWANCE = 10.0  # seconds per process
TOP_LEVEL_ALLOWANCE = 20.0


class Meter:
    """Clocks are a process's CPU time in nanoseconds."""

    def __init__(self, top_level_allowance: float) -> None:
        self.nap = 0.0  # how long the call or the statement that is under way has slept
        self._start = self._since = 0
        self._asleep = self._statement = 0.0
        self._activity: Activity | None = None
        self._free: dict[Activity | None, float] = {
            "import": IMPORT_ALLOWANCE,
            "top level": top_level_allowance,
            None: 0.0,
        }

    def charged(self, clock: int) -> float:
        return max((clock - self._start) / 1e9 - self._excused(clock), self._asleep)

    def statement_time(self, clock: int) -> float:
        """What the top-level statement that is under way has taken, apart from its imports."""
        running = max(clock - self._since, 0) / 1e9 if self._activity == "top level" else 0.0
        return self._statement + running + self.nap

    def restart(self, clock: int) -> None:
        """Whatever the process uses from now on is charged to its next batch."""
        self.switch(None, clock)
        self._start, self._asleep = clock, 0.0

    def begin_step(self) -> None:
        """A call or a top-level statement begins."""
        self.nap = self._statement = 0.0

    def slept(self) -> None:
        if self._activity != "import":
            self.nap += TICK
        if self._free[self._activity] >= TICK:
            self._free[self._activity] -= TICK
        else:
            self._asleep += TICK

    def switch(self, activity: Activity | None, clock: int) -> None:
        excused = self._excused(clock)
        self._free[self._activity] -= excused
        self._start += round(excused * 1e9)
        self._statement += excused * (self._activity == "top level")
        self._activity, self._since = activity, clock

    def _excused(self, clock: int) -> float:
        return max(min((clock - self._since) / 1e9, self._free[self._activity]), 0.0)
