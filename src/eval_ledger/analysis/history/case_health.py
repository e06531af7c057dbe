"""Each case within each series, judged apart, and the cases on which the arms are the wrong way round."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import compress, groupby, repeat
from operator import attrgetter
from typing import Any, NamedTuple

from eval_ledger.analysis.history.arm_history import ArmHistory, Case
from eval_ledger.analysis.runs.series import Series
from eval_ledger.stats.history.health import FEWEST_TO_INVERT, Health, is_inverted, judge

_CLEARLY_STRONGER = 0.03
_Step = tuple[int, tuple[str, ...]]
"""Runs that follow each other with the same cases: the place of the first, and a case's marks in each."""


class InSeries(NamedTuple):
    """One case under one arm and model."""

    arm: str
    model: str | None
    health: Health | None
    since: str | None
    """When it broke, or was fixed."""
    since_run: str | None
    failing: bool
    """It failed in the latest run that scored it."""
    passed: int
    scored: int
    flips: int
    history: str
    """A letter for each trial, oldest first: P, F, I (infra) or U (unscored)."""

    def to_dict(self) -> dict[str, Any]:
        return self._asdict()


def by_series(histories: Sequence[ArmHistory]) -> dict[Series, dict[Case, InSeries]]:
    """The series that ran last comes last."""
    arms: dict[Series, list[ArmHistory]] = {}
    for history in histories:
        arms[history.series] = alike = arms.pop(history.series, [])
        alike.append(history)
    return {series: _judged_cases(its) for series, its in arms.items()}


def _judged_cases(arms: list[ArmHistory]) -> dict[Case, InSeries]:
    """Cases with the same marks in the same runs share one judgement."""
    judged = lru_cache(4096)(partial(_judged, arms))
    cases, steps = _steps(arms)
    return {case: judged(case.question, its) for case, its in zip(cases, steps, strict=True)}


def _steps(arms: list[ArmHistory]) -> tuple[Collection[Case], Iterable[tuple[_Step, ...]]]:
    found: defaultdict[Case, list[_Step]] = defaultdict(list)
    start = 0
    for _, group in groupby(arms, key=lambda arm: id(arm.cases)):
        marks = [arm.marks.split(",") for arm in group]
        steps = zip(repeat(start), zip(*marks, strict=True))
        if len(marks) == len(arms):  # All the runs have the same cases, so there is nothing to gather.
            return arms[0].cases, zip(steps, strict=True)
        for case, step in zip(arms[start].cases, steps, strict=True):
            found[case].append(step)
        start += len(marks)
    return found, map(tuple, found.values())


def _judged(arms: list[ArmHistory], old_question: str | None, steps: tuple[_Step, ...]) -> InSeries:
    cells = [cell for _, marks in steps for cell in marks]
    history = "".join(cells)
    verdicts = history.replace("I", "").replace("U", "")
    health, step = judge(cells, verdicts)
    since = None if step is None else [arm for at, marks in steps for arm in arms[at : at + len(marks)]][step]
    for latest in reversed(cells):
        if "P" in latest or "F" in latest:
            break
    return InSeries(
        arms[0].arm,
        arms[0].model,
        health,
        since.ran_at if since else None,
        since.run if since else None,
        "F" in latest and old_question is None,
        verdicts.count("P"),
        len(verdicts),
        verdicts.count("PF") + verdicts.count("FP"),
        history,
    )


def inverted(judged: Mapping[Series, Mapping[Case, InSeries]]) -> set[Case]:
    """Within each suite, the arms are put in order by the cases that all of them scored, and cut in two."""
    suites = defaultdict(list)
    for series, cases in judged.items():
        suites[series.kind, series.suite, series.cases].append(cases)
    return {case for arms in suites.values() if len(arms) > 1 for case in _inverted(arms)}


def _inverted(arms: list[Mapping[Case, InSeries]]) -> Iterator[Case]:
    most = max(map(len, arms))
    arms = [arm for arm in arms if 2 * len(arm) > most]
    if sum(max(map(attrgetter("scored"), arm.values())) for arm in arms) < FEWEST_TO_INVERT:
        return
    shared = list(arms[0])
    for arm in arms:
        shared = [case for case in shared if (one := arm.get(case)) and one.scored]
    if len(arms) < 2 or not shared:
        return
    strengths = [sum(arm[case].passed / arm[case].scored for case in shared) / len(shared) for arm in arms]
    order = sorted(range(len(arms)), key=strengths.__getitem__)
    # The two cuts are tried at which the parts differ most for their sizes, so that alike arms stay on one side.
    totals = [sum(strengths[at] for at in order[:cut]) for cut in range(len(arms) + 1)]
    gaps = {cut: (totals[-1] - totals[cut]) / (len(arms) - cut) - totals[cut] / cut for cut in range(1, len(arms))}
    cuts = sorted(gaps, key=lambda cut: -(gaps[cut] ** 2) * cut * (len(arms) - cut))[:2]
    for cut in (cut for cut in cuts if gaps[cut] >= _CLEARLY_STRONGER):
        is_so = lru_cache(4096)(partial(_is_inverted, cut))
        yield from compress(shared, map(is_so, *(map(arms[at].__getitem__, shared) for at in order)))


def _is_inverted(cut: int, *weakest_first: InSeries) -> bool:
    weaker, stronger = _total(weakest_first[:cut]), _total(weakest_first[cut:])
    return is_inverted(weaker, stronger) and not any(one.since for one in weakest_first)


def _total(some: Sequence[InSeries]) -> tuple[int, int]:
    return sum(one.passed for one in some), sum(one.scored for one in some)
