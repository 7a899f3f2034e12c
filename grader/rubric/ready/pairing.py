"""Which of the solution's weights each of a student's stands for, whatever it is called.

All of a module's trainable numbers are taken as one vector. A parameter is an array of places in
it, so it can be transposed, cut up or joined to others without any further bookkeeping.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice, permutations, product, zip_longest
from math import factorial, prod
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import replace
from numpy.typing import NDArray

MOST_PAIRINGS = 600  # each costs a forward pass
FEW_PAIRINGS = 50
MOST_FUSED = 4  # layers in one, as the gates of an LSTM are

Start = Literal["ones", "zeros", ""]


class Listed(NamedTuple):
    """One trainable tensor, as a worker reports it."""

    name: str
    shape: Annotated[tuple[Annotated[int, Meta(ge=0, le=2**31)], ...], Meta(max_length=8)]
    layer: str  # the layer of PyTorch's that has it, or empty if the module made it itself
    start: Start
    depth: int  # how many matrices have had a part when it is first used, or -1 if it never is


class Parameter(Struct, frozen=True, eq=False):
    name: str
    places: NDArray[np.int64]  # without the axes that only serve broadcasting
    layer: str
    start: Start
    depth: int


#: Each of the student's parameters that has a counterpart, with that counterpart.
Pairing = list[tuple[Parameter, Parameter]]
#: The student's parameters and the solution's, arranged to have the same shapes if they can be.
_Reading = tuple[list[Parameter], list[Parameter]]
#: Parameters that are paired together, such as a layer's weight and its bias.
_Unit = list[Parameter]
#: The student's units and the solution's, in sets whose members may trade places.
_Groups = list[tuple[list[_Unit], list[_Unit]]]


class Search(NamedTuple):
    """The pairings that are worth trying, likeliest first. There is at least one."""

    pairings: list[Pairing]
    doubt: str  # why right code may fit none of them, if it may


def laid_out(listed: Sequence[Listed]) -> list[Parameter]:
    found, end = [], 0
    for name, shape, layer, start, depth in listed:
        places = np.arange(end, end := end + prod(shape)).reshape(shape).squeeze()
        found.append(Parameter(name, places, layer, start, depth))
    return found


def count(parameters: Sequence[Parameter]) -> int:
    return sum(each.places.size for each in parameters)


def in_play(own: list[Parameter], wanted: list[Parameter]) -> _Reading:
    """Where the two differ in size, a parameter that is never used does not count."""
    if count(own) == count(wanted):
        return own, wanted
    return [p for p in own if p.depth >= 0], [p for p in wanted if p.depth >= 0]


def namesakes(own: list[Parameter], wanted: list[Parameter]) -> Pairing:
    theirs = {(each.name, each.places.shape): each for each in wanted}
    return [(p, theirs[key]) for p in own if (key := (p.name, p.places.shape)) in theirs]


def search(own: list[Parameter], wanted: list[Parameter]) -> Search:
    if count(own) != count(wanted):  # it is wrong, but it may be a known mistake or a convention
        pairings, _ = _search([_loose_groups(own, wanted)])
        return Search(pairings or [[]], "")
    plain = _fitting(_transposed(own), _transposed(wanted))
    readings = plain or _fitting(_rearranged(own, wanted), _rearranged(wanted, own))
    # Only layers at one depth can trade places, as a query, a key and a value do.
    by_depth = [groups for each in readings if (groups := _groups(*each, by_depth=True))]
    others = [groups for each in readings if (groups := _groups(*each, by_depth=False))]
    if by_depth and sum(map(_size, others)) > FEW_PAIRINGS:
        others = []
    pairings, is_complete = _search(by_depth + others)
    doubt = ""
    if not plain:
        doubt = "keeps its parameters in other shapes than the solution"
    elif not is_complete and len(namesakes(own, wanted)) < len(own):
        doubt = "has too many parameters of one shape to tell which is which"
    return Search(pairings or [namesakes(own, wanted)], doubt)


def _search(plans: list[_Groups]) -> tuple[list[Pairing], bool]:
    share = max(MOST_PAIRINGS // max(len(plans), 1), 1)
    turns = zip_longest(*(islice(_pairings(groups), share) for groups in plans))
    distinct = {frozenset(each): each for turn in turns for each in turn if each is not None}
    return list(distinct.values()), all(_size(groups) <= share for groups in plans)


def _fitting(ours: Iterator[list[Parameter]], theirs: Iterator[list[Parameter]]) -> list[_Reading]:
    return [pair for pair in product(ours, theirs) if _shapes(pair[0]) == _shapes(pair[1])]


def _shapes(side: list[Parameter]) -> Counter[tuple[int, ...]]:
    return Counter(each.places.shape for each in side)


def _transposed(side: list[Parameter]) -> Iterator[list[Parameter]]:
    """As it is, and with its own matrices turned: `x @ W` needs the transpose of a layer's."""
    yield side
    if bare := [each for each in side if not each.layer and each.places.ndim == 2]:
        yield [replace(each, places=each.places.T) if each in bare else each for each in side]


def _rearranged(side: list[Parameter], other: list[Parameter]) -> Iterator[list[Parameter]]:
    """As it is, with one layer for all the heads, and with its fused layers cut apart."""
    known = {shape for each in _transposed(other) for shape in _shapes(each)}
    for reading in _transposed(side):
        yield reading
        if len(joined := _joined(reading)) < len(reading):
            yield joined
        cuts = {each: parts for each in reading if (parts := _parts(each.places.shape, known))}
        rows = int(np.gcd.reduce([len(each.places) // cuts[each] for each in cuts] or [0]))
        for heads in (number for number in range(1, rows + 1) if rows % number == 0):
            yield [part for each in reading for part in _cut(each, cuts.get(each, 1), heads)]


def _parts(shape: tuple[int, ...], known: set[tuple[int, ...]]) -> int:
    """How many layers of a known shape this one may hold, or 0."""
    numbers = range(2, MOST_FUSED + 1) if shape and shape not in known else ()
    return next((n for n in numbers if (shape[0] / n, *shape[1:]) in known), 0)


def _cut(whole: Parameter, parts: int, heads: int) -> list[Parameter]:
    """The parts follow one another within each head."""
    if parts == 1:
        return [whole]
    blocks = whole.places.reshape(heads, parts, -1).swapaxes(0, 1)
    return [
        replace(
            whole,
            name=f"{whole.name}[{number}]",
            places=block.reshape(-1, *whole.places.shape[1:]),
            layer=whole.layer and f"{whole.layer}[{number}]",
        )
        for number, block in enumerate(blocks)
    ]


def _joined(side: list[Parameter]) -> list[Parameter]:
    """Parameters of one shape and depth are stacked if their names differ only in numbers."""
    stacks: dict[Any, _Unit] = defaultdict(list)
    for each in side:
        stacks[re.sub(r"\d+", "", each.name), each.places.shape, each.depth].append(each)
    return [
        replace(first, places=np.concatenate([np.atleast_1d(p.places) for p in (first, *rest)]))
        if rest
        else first
        for first, *rest in stacks.values()
    ]


def _groups(own: list[Parameter], wanted: list[Parameter], *, by_depth: bool) -> _Groups:
    """Whole layers trade places if both sides have the same, and otherwise single parameters do."""
    for by_layer in (True, False):
        ours, theirs = (_sorted_units(side, by_layer, by_depth) for side in (own, wanted))
        if {k: len(v) for k, v in ours.items()} == {k: len(v) for k, v in theirs.items()}:
            return [(ours[key], theirs[key]) for key in ours]
    return []


def _loose_groups(own: list[Parameter], wanted: list[Parameter]) -> _Groups:
    """Layers go by their first parameter, so that one without a bias still has a counterpart."""
    groups: dict[Any, tuple[list[_Unit], list[_Unit]]] = defaultdict(lambda: ([], []))
    for place, side in enumerate((own, wanted)):
        for unit in _units(side, by_layer=True):
            groups[unit[0].places.shape][place].append(unit)
    return list(groups.values())


def _units(side: list[Parameter], by_layer: bool) -> list[_Unit]:
    units: dict[str, _Unit] = defaultdict(list)
    for each in side:
        units[(by_layer and each.layer) or each.name].append(each)
    # In the order of use, so that the first pairing is the likeliest.
    return sorted(units.values(), key=lambda unit: (unit[0].depth, unit[0].start))


def _sorted_units(side: list[Parameter], by_layer: bool, by_depth: bool) -> dict[Any, list[_Unit]]:
    units = _units(side, by_layer)
    # A sum can take its bias at any point, so a lone vector's depth says nothing.
    depths = [
        min(each.depth for each in unit)
        if by_depth and (len(unit) > 1 or unit[0].places.ndim > 1)
        else -2
        for unit in units
    ]
    # Only their order counts, since a fused layer is one matrix where the other side has several.
    ranks = {depth: rank for rank, depth in enumerate(sorted({-2, *depths}))}
    groups = defaultdict(list)
    for unit, depth in zip(units, depths, strict=True):
        groups[tuple(each.places.shape for each in unit), ranks[depth]].append(unit)
    return groups


def _size(groups: _Groups) -> int:
    return prod(factorial(min(len(theirs), 20)) for _, theirs in groups)


def _pairings(groups: _Groups) -> Iterator[Pairing]:
    choices = [_within(*group) for group in groups]
    if not all(choices):
        return
    # Where not all can be tried, a repeated block is taken to have one order throughout.
    is_endless = _size(groups) > MOST_PAIRINGS
    kinds = [(len(each), 0 if is_endless else place) for place, each in enumerate(choices)]
    distinct = sorted(set(kinds), reverse=True)
    for turns in product(*(range(length) for length, _ in distinct)):
        turn = dict(zip(distinct, turns, strict=True))
        yield [pair for each, k in zip(choices, kinds, strict=True) for pair in each[turn[k]]]


def _by_roles(ours: list[_Unit], theirs: list[_Unit]) -> Iterator[Iterator[tuple[_Unit, _Unit]]]:
    """Layers that are repeated in a list, as the queries of all heads are, trade places as one."""
    own, other = _roles(ours), _roles(theirs)
    if len(own) < len(ours) and sorted(map(len, own)) == sorted(map(len, other)):
        for order in islice(permutations(other), MOST_PAIRINGS):
            if list(map(len, own)) == list(map(len, order)):
                yield zip(chain(*own), chain(*order), strict=True)


def _roles(units: list[_Unit]) -> list[list[_Unit]]:
    roles = defaultdict(list)
    for unit in units:
        roles[re.sub(r"\.\d+\b", "", unit[0].name)].append(unit)
    return list(roles.values())


def _within(ours: list[_Unit], theirs: list[_Unit]) -> list[Pairing]:
    found = []
    singly = (zip(ours, order, strict=False) for order in permutations(theirs))
    for units in islice(chain(_by_roles(ours, theirs), singly), MOST_PAIRINGS):
        pairs = [pair for one, other in units for pair in zip(one, other, strict=False)]
        # A scale that is used as a shift is a mistake, and no other name.
        if all({a.start, b.start} != {"ones", "zeros"} for a, b in pairs):
            found.append([(a, b) for a, b in pairs if a.places.shape == b.places.shape])
    return found
