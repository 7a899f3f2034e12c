"""Which of the solution's parameters each of a student's stands for, whatever it is called."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice, permutations, product
from math import factorial, prod
from typing import Any, Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

MOST_PAIRINGS = 400  # each costs a forward pass
FEW_PAIRINGS = 50


class Parameter(Struct, frozen=True, array_like=True):
    """One trainable tensor of a module."""

    name: str
    shape: tuple[int, ...]
    layer: str  # the layer of PyTorch's that has it, or empty if the module made it itself
    start: Literal["ones", "zeros", ""]
    depth: int  # how many matrices have had a part when it is first used, or -1 if it never is
    is_flipped: bool = False  # it is read as its transpose

    @property
    def sizes(self) -> tuple[int, ...]:
        """Its shape as it is read, without the axes that only serve broadcasting."""
        sizes = tuple(size for size in self.shape if size != 1)
        return sizes[::-1] if self.is_flipped else sizes


#: Each of the student's parameters that has a counterpart, with that counterpart.
Pairing = list[tuple[Parameter, Parameter]]
#: Parameters that are paired together, such as a layer's weight and its bias.
_Unit = list[Parameter]


class Search(NamedTuple):
    """The pairings that are worth trying, likeliest first."""

    pairings: list[Pairing]
    is_complete: bool


def in_play(own: list[Parameter], wanted: list[Parameter]) -> list[list[Parameter]]:
    """Both sides. Where they differ, a parameter that is never used does not count."""
    if any(_readings(own, wanted)):
        return [own, wanted]
    return [[each for each in side if each.depth >= 0] for side in (own, wanted)]


def is_rearranged(own: list[Parameter], wanted: list[Parameter]) -> bool:
    """Whether they hold as many numbers in other shapes, as fused layers do."""
    return count(own) == count(wanted) and not any(_readings(own, wanted))


def count(parameters: Sequence[Parameter]) -> int:
    return sum(prod(each.shape) for each in parameters)


def have_same_names(own: list[Parameter], wanted: list[Parameter]) -> bool:
    return {(p.name, p.sizes) for p in own} == {(p.name, p.sizes) for p in wanted}


def plainest(own: list[Parameter], wanted: list[Parameter]) -> Pairing:
    """By name, and then in the order of use. Some parameters may be left over."""
    free = sorted(wanted, key=lambda each: each.depth)
    found: dict[Parameter, Parameter] = {}
    for by_name in (True, False):
        for ours in sorted(set(own) - set(found), key=lambda p: (p.depth, own.index(p))):
            fitting = (p for p in free if p.sizes == ours.sizes)
            for theirs in fitting:
                if ours.name == theirs.name if by_name else _may_pair(ours, theirs):
                    found[ours] = theirs
                    free.remove(theirs)
                    break
    return list(found.items())


def search(own: list[Parameter], wanted: list[Parameter]) -> Search:
    """Only layers at the same depth can trade places, as a query, a key and a value do.

    Depth is ignored if it does not fit, or if there are few pairings even so.
    """
    readings = list(_readings(own, wanted))
    by_depth = [groups for sides in readings if (groups := _groups(*sides, by_depth=True))]
    others = [groups for sides in readings if (groups := _groups(*sides, by_depth=False))]
    if by_depth and sum(map(_size, others)) > FEW_PAIRINGS:
        others = []
    plans = by_depth + others
    share = MOST_PAIRINGS // max(len(plans), 1)
    found = [list(islice(_pairings(groups), share + 1)) for groups in plans]
    is_complete = all(len(each) <= share for each in found) and all(
        len(ours) <= _MOST_IN_GROUP for groups in plans for ours, _ in groups
    )
    distinct = {frozenset(pairing): pairing for each in found for pairing in each}
    return Search(list(distinct.values()), is_complete)


_MOST_IN_GROUP = 7
_Groups = list[tuple[list[_Unit], list[_Unit]]]


def _readings(own: list[Parameter], wanted: list[Parameter]) -> Iterator[list[list[Parameter]]]:
    """The ways of giving both sides the same shapes. `x @ W` needs the transpose of a layer's."""

    def either_way(side: list[Parameter]) -> list[list[Parameter]]:
        flipped = [replace(p, is_flipped=not p.layer and len(p.sizes) == 2) for p in side]
        return [side] if flipped == side else [side, flipped]

    for ours, theirs in product(either_way(own), either_way(wanted)):
        if Counter(p.sizes for p in ours) == Counter(p.sizes for p in theirs):
            yield [ours, theirs]


def _groups(own: list[Parameter], wanted: list[Parameter], *, by_depth: bool) -> _Groups:
    """The units that may trade places: whole layers if both sides have the same, or else not."""
    for by_layer in (True, False):
        ours, theirs = (_sorted_units(side, by_layer, by_depth) for side in (own, wanted))
        if {k: len(v) for k, v in ours.items()} == {k: len(v) for k, v in theirs.items()}:
            return [(ours[key], theirs[key]) for key in ours]
    return []


def _sorted_units(side: list[Parameter], by_layer: bool, by_depth: bool) -> dict[Any, list[_Unit]]:
    units: dict[str, _Unit] = defaultdict(list)
    for each in side:
        units[(by_layer and each.layer) or each.name].append(each)
    groups = defaultdict(list)
    for unit in units.values():
        # A sum can take its bias at any point, so a lone vector's depth says nothing.
        has_depth = by_depth and (len(unit) > 1 or len(unit[0].sizes) > 1)
        depth = min(each.depth for each in unit) if has_depth else None
        groups[tuple(each.sizes for each in unit), depth].append(unit)
    return groups


def _size(groups: _Groups) -> int:
    return prod(factorial(len(ours)) for ours, _ in groups)


def _pairings(groups: _Groups) -> Iterator[Pairing]:
    choices = [_within(*group) for group in groups]
    if not all(choices):
        return
    # A block that is repeated has its layers in one order throughout.
    most = max(map(len, choices))
    alike = ([each[turn % len(each)] for each in choices] for turn in range(most))
    is_repeated = sum(len(each) > 1 for each in choices) > 2
    for parts in chain(alike if is_repeated else (), product(*choices)):
        yield list(chain.from_iterable(parts))


def _within(ours: list[_Unit], theirs: list[_Unit]) -> list[Pairing]:
    orders = islice(permutations(theirs), factorial(_MOST_IN_GROUP))
    pairings = (list(zip(chain(*ours), chain(*order), strict=True)) for order in orders)
    return [pairing for pairing in pairings if all(_may_pair(*pair) for pair in pairing)]


def _may_pair(ours: Parameter, theirs: Parameter) -> bool:
    """A scale that is used as a shift is a mistake, and no other name."""
    return {ours.start, theirs.start} != {"ones", "zeros"}
