"""The clocks that a program's own code reads. They repeat, so that a seed taken from one does.

Libraries keep the real clocks.
"""

from __future__ import annotations

import datetime
import threading
import time
from functools import cache, partial
from types import ModuleType
from typing import Any

#: A seed is read once, and a timer often or for long. Past either of these, the clock is real.
_STEADY_READINGS, _STEADY_SECONDS = 200, 2.0
_STEP = 0.001234  # seconds from one steady reading to the next
_EPOCH = 1_700_000_000
#: A pause is for a person who watches. Shorter ones than this are skipped, up to a total.
_SHORT_PAUSE, _ALL_PAUSES = 10.0, 60.0
_TIMERS = ("time", "perf_counter", "monotonic")


class _Clock:
    def __init__(self) -> None:
        self.restart(0)

    def restart(self, seed: int) -> None:
        self._origin = _EPOCH + seed % 1_000_003
        self._began = time.monotonic()
        self._readings = 0
        self._skipped = 0.0

    def read(self) -> float:
        self._readings += 1
        elapsed = time.monotonic() - self._began
        is_steady = self._readings <= _STEADY_READINGS and elapsed < _STEADY_SECONDS
        steps = min(self._readings, _STEADY_READINGS) * _STEP
        return self._origin + self._skipped + steps + (0 if is_steady else elapsed)

    def sleep(self, seconds: float) -> None:
        is_short = 0 <= seconds < _SHORT_PAUSE and self._skipped < _ALL_PAUSES
        if is_short and threading.active_count() == 1:
            self._skipped += seconds
        else:
            time.sleep(seconds)


_clock = _Clock()
restart = _clock.restart


class _AnyMoment(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, datetime.datetime)


class _Moment(datetime.datetime, metaclass=_AnyMoment):
    """Its `now` has today's date, on which an age depends, but the steady clock's time."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        return datetime.datetime(*args, **kwargs)

    @classmethod
    def now(cls, tz: Any = None) -> Any:
        stamp = _clock.read()
        noon = datetime.datetime.now(tz).replace(hour=12, minute=0, second=0, microsecond=0)
        moment = noon + datetime.timedelta(seconds=stamp - _clock._origin + _clock._origin % 3600)
        now = _Now.combine(moment, moment.timetz())
        now.stamp = stamp
        return now

    utcnow = today = now


class _Now(datetime.datetime):
    stamp: float | None = None

    def timestamp(self) -> float:
        return self.stamp or super().timestamp()


def stand_in_for(module: ModuleType) -> ModuleType:
    """What the program gets when it imports a module. Only those with clocks differ."""
    return _stand_in(module) if module is time or module is datetime else module


@cache
def _stand_in(real: ModuleType) -> ModuleType:
    module = ModuleType(real.__name__)
    vars(module).update(vars(real), __getattr__=partial(getattr, real))
    if real is datetime:
        vars(module)["datetime"] = _Moment
        return module
    vars(module).update(dict.fromkeys(_TIMERS, _clock.read), sleep=_clock.sleep)
    vars(module).update({f"{name}_ns": lambda: int(_clock.read() * 1e9) for name in _TIMERS})
    return module
