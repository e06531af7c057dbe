"""Each run's figure with the difficulty of its cases taken out, so that runs of differing cases can be compared.

A value is taken as its run's level plus its case's ease, and the two are fitted in turn. Runs are therefore compared
only through the cases that they share, and hard cases that join, or easy ones lost to infra, move nothing.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from operator import mul
from typing import Generic, NamedTuple, TypeVar

from eval_ledger.stats.history.track import NIGHT, Noise, Track, full_size, weights_of

Key = TypeVar("Key", bound=Hashable)

_STEADIEST = 0.05
_CLEAR = 3.0
_MOST_PASSES, _MOST_WORK, _SETTLED = 50, 2_000_000, 1e-5


class Row(NamedTuple, Generic[Key]):
    """One run."""

    cases: Sequence[Key]
    """Runs of the same cases should share this object, and are then added up together."""
    values: Sequence[float]
    absent: Sequence[int] = ()
    """The places of cases that have no value. They hold 0."""

    @property
    def scored(self) -> int:
        return len(self.cases) - len(self.absent)

    def by_case(self) -> dict[Key, float]:
        found = dict(zip(self.cases, self.values, strict=True))
        for at in self.absent:
            del found[self.cases[at]]
        return found


def _alike(rows: Sequence[Row[Key]]) -> list[list[int]]:
    groups = defaultdict(list)
    for at, row in enumerate(rows):
        groups[id(row.cases)].append(at)
    return list(groups.values())


def case_totals(rows: Sequence[Row[Key]]) -> tuple[dict[Key, float], dict[Key, int]]:
    """For each case that has any value, the sum of them and their number."""
    sums, counts = defaultdict[Key, float](float), defaultdict[Key, int](int)
    for group in _alike(rows):
        columns = zip(*(rows[at].values for at in group), strict=True)
        for case, total in zip(rows[group[0]].cases, map(sum, columns), strict=True):
            sums[case] += total
            counts[case] += len(group)
    for row in rows:
        for at in row.absent:
            counts[row.cases[at]] -= 1
    return {case: sums[case] for case, n in counts.items() if n}, {case: n for case, n in counts.items() if n}


def by_steadiness(rows: Sequence[Row[Key]]) -> list[Row[Key]]:
    """Pass rates with each case weighted by how seldom it varies, since a coin says little of when a change came."""
    sums, counts = case_totals(rows)
    rates = ((case, sums[case] / count) for case, count in counts.items())
    weights = defaultdict(float, {case: _STEADIEST / (rate * (1 - rate) + _STEADIEST) for case, rate in rates})
    return [row._replace(values=list(map(mul, row.values, map(weights.__getitem__, row.cases)))) for row in rows]


def track_of(rows: Sequence[Row[Key]], *, counted: bool = True) -> Track:
    """Every row must have a value. `counted` says that values are verdicts. The newest full run keeps its own mean."""
    sums, counts = case_totals(rows)
    sizes = [row.scored for row in rows]
    levels = _levels(rows, sums, counts)
    full = full_size(sizes)
    anchor = max(at for at, size in enumerate(sizes) if size >= full)
    shift = sum(rows[anchor].values) / sizes[anchor] - levels[anchor]

    squares = sum(sum(map(mul, row.values, row.values)) for row in rows)
    within_cases = squares - sum(total * total / counts[case] for case, total in sums.items())
    mean = sum(map(mul, sizes, levels)) / sum(sizes)
    between_runs = sum(size * (level - mean) ** 2 for size, level in zip(sizes, levels, strict=True))
    of_a_case = max(0.0, within_cases - between_runs) / max(1, sum(sizes) - len(sums) - len(rows) + 1)
    scale = 1.0 if counted else max(1.0, abs(mean + shift))
    noise = Noise(of_a_case / full + (NIGHT * scale) ** 2, grain=counted / full)
    return Track([level + shift for level in levels], weights_of(sizes), noise)


def _on_repeated_cases(rows: Sequence[Row[Key]], counts: dict[Key, int]) -> list[Row[Key]]:
    """A case that only one run scored says nothing of that run's level, and would slow the fit."""
    found = list(rows)
    for group in _alike(rows):
        every = rows[group[0]].cases
        places = {old: new for new, old in enumerate(at for at, case in enumerate(every) if counts.get(case, 0) > 1)}
        cases = [every[at] for at in places]
        for at in group if len(cases) < len(every) else ():
            absent = [places[old] for old in rows[at].absent if old in places]
            found[at] = Row(cases, list(map(rows[at].values.__getitem__, places)), absent)
    return found


def _levels(rows: Sequence[Row[Key]], sums: dict[Key, float], counts: dict[Key, int]) -> list[float]:
    if 1 in counts.values():
        sums, counts = case_totals(rows := _on_repeated_cases(rows, counts))
    groups, totals = _alike(rows), [sum(row.values) for row in rows]
    work = sum(len(rows[group[0]].cases) for group in groups) + sum(len(row.absent) for row in rows)
    levels = [0.0] * len(rows)
    for _ in range(max(3, min(_MOST_PASSES, _MOST_WORK // (work or 1)))):
        left = defaultdict(float, sums)
        for group in groups:
            together = sum(levels[at] for at in group)
            for case in rows[group[0]].cases:
                left[case] -= together
        for row, level in zip(rows, levels, strict=True):
            for at in row.absent:
                left[row.cases[at]] += level
        ease = defaultdict(float, {case: left[case] / count for case, count in counts.items()})
        earlier = levels.copy()
        for group in groups:
            eases = list(map(ease.__getitem__, rows[group[0]].cases))
            whole = sum(eases)
            for at in group:
                above = totals[at] - whole + sum(map(eases.__getitem__, rows[at].absent))
                levels[at] = above / rows[at].scored if rows[at].scored else 0.0
        if max(abs(new - old) for new, old in zip(levels, earlier, strict=True)) < _SETTLED:
            break
    return levels


class Shift(NamedTuple, Generic[Key]):
    """Two stretches of runs, on the cases that both have."""

    before: float
    after: float
    cases: dict[Key, tuple[float, float]]


def shift_of(before: Sequence[Row[Key]], after: Sequence[Row[Key]]) -> Shift[Key] | None:
    (old, old_runs), (new, new_runs) = case_totals(before), case_totals(after)
    cases = {case: (old[case] / old_runs[case], new[case] / new_runs[case]) for case in old if case in new}
    if not cases:
        return None
    was, now = (sum(side) / len(cases) for side in zip(*cases.values(), strict=True))
    return Shift(was, now, cases)


def moved_cases(before: Sequence[Row[Key]], after: Sequence[Row[Key]], shift: Shift[Key], least: float) -> list[Key]:
    """The cases that moved by `least`, in its direction, and by more than their own scatter. Furthest first."""
    gaps = {case: new - old for case, (old, new) in shift.cases.items() if (new - old) / least >= 1}
    sides: dict[Key, tuple[list[float], list[float]]] = {case: ([], []) for case in gaps}
    for side, rows in enumerate((before, after) if gaps else ()):
        for values in map(Row.by_case, rows):
            for case in gaps.keys() & values.keys():
                sides[case][side].append(values[case])

    def clear(case: Key) -> bool:
        old, new = sides[case]
        runs, mean = len(old) + len(new), (sum(old) + sum(new)) / (len(old) + len(new))
        variance = sum((value - mean) ** 2 for value in (*old, *new)) / runs
        # No case can pass a z of √runs, so in a short history a clean flip is enough.
        return gaps[case] ** 2 >= min(_CLEAR**2, 0.99 * runs) * variance * (1 / len(old) + 1 / len(new))

    return sorted(filter(clear, gaps), key=lambda case: -abs(gaps[case]))
