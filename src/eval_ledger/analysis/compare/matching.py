"""Which trials are of the same case."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import chain
from typing import Any

from eval_ledger.analysis.compare.cases import Both, Cases, Places, Row, Sides, columns_of, grouped
from eval_ledger.analysis.compare.columns import Trials
from eval_ledger.records.questions import POSITIONAL, is_positional

_Texts = Sequence[str | None]


def by_case(sides: Sides) -> tuple[Cases, Cases]:
    """Each case's trials on both sides; and, apart, those of the ids whose question differs between the sides."""
    if not any(any(trials.question) for trials in sides):
        cases = _by_id(sides, [trials.case_id for trials in sides])
        return cases, cases.of_rows([])
    questions = [[text and text.removeprefix(POSITIONAL) for text in trials.question] for trials in sides]
    cases = _by_id(sides, _renumbered(sides, questions))
    kept, changed = list[Row](), list[Row]()
    for (_, suite, case_id, *both), *asked in zip(cases.rows(), *map(cases.each, (0, 1), questions), strict=True):
        if len(set(filter(None, chain(*asked)))) < 2:
            kept.append((len(kept), suite, case_id, both[0], both[1]))
            continue
        versions = _by_question(both, asked)
        alone = [[question for question, own in versions.items() if not own[1 - side]] for side in (0, 1)]
        if all(alone):
            old, new = (tuple(at for text in alone[side] for at in versions.pop(text)[side]) for side in (0, 1))
            changed.append((len(changed), suite, case_id, old, new))
        kept += [(number, suite, case_id, *own) for number, own in enumerate(versions.values(), len(kept))]
    return cases.of_rows(kept), cases.of_rows(changed)


def _by_id(sides: Sides, ids: Sequence[_Texts]) -> Cases:
    """In the order in which the cases first come."""
    suites = {*sides[0].suite, *sides[1].suite}
    keys: list[Sequence[Any]] = list(ids)  # Within one suite an id is key enough, which spares a tuple for each trial.
    if len(suites) > 1:
        joined = _suites_joined(sides, ids) if None in suites else [trials.suite for trials in sides]
        keys = [list(zip(*own, strict=True)) for own in zip(joined, ids, strict=True)]
    old = _places_by(keys[0], ids[0])
    if keys[0] == keys[1]:  # Two runs of one suite usually list their trials alike.
        cases, places = list(old), [list(old.values())] * 2
    else:
        cases = list(old | (new := _places_by(keys[1], ids[1])))
        places = [[own.get(key, ()) for key in cases] for own in (old, new)]
    names: Sequence[Any] = columns_of(cases, 2) if len(suites) > 1 else (list(suites) * len(cases), cases)
    return Cases(sides, range(len(cases)), names[0], names[1], *places)


def _places_by(keys: Sequence[Hashable], ids: _Texts) -> dict[Any, Places]:
    """Without the trials that have no case id."""
    found: dict[Any, Places] = {key: (at,) for at, key in enumerate(keys)}
    if len(found) == len(ids) and None not in ids:  # Each case has one trial.
        return found
    lists = defaultdict(list)
    for at, case_id in enumerate(ids):
        if case_id is not None:
            lists[keys[at]].append(at)
    return {key: tuple(own) for key, own in lists.items()}


def _suites_joined(sides: Sides, ids: Sequence[_Texts]) -> list[_Texts]:
    """Each trial's suite. A case of unknown suite joins the other side's, if that has only one."""
    suites: tuple[dict[str | None, set[str | None]], ...] = (defaultdict(set), defaultdict(set))
    for side, trials in enumerate(sides):
        for suite, case_id in set(zip(trials.suite, ids[side], strict=True)):
            suites[side][case_id].add(suite)
    found: list[_Texts] = []
    for side, trials in enumerate(sides):
        ours, theirs = suites[side], suites[1 - side]
        joined = {
            case_id: next(iter(theirs[case_id]))
            for case_id, own in ours.items()
            if own == {None} and len(theirs.get(case_id, ())) == 1
        }
        found.append(list(map(joined.get, ids[side], trials.suite)))
    return found


def _renumbered(sides: Sides, questions: Sequence[_Texts]) -> list[_Texts]:
    """Each trial's case id. Where ids are only positions, each question takes one, unless a run repeats it."""
    if not any(any(map(is_positional, trials.question)) for trials in sides):
        return [trials.case_id for trials in sides]
    ids: dict[str | None, str] = {}
    shared: set[str | None] = {None}
    for side, trials in enumerate(sides):
        in_run: dict[object, str] = {}
        for run_id, case_id, stored, question in zip(
            trials.run_id, trials.case_id, trials.question, questions[side], strict=True
        ):
            if case_id is not None:
                if question not in ids or side or not is_positional(stored):
                    ids[question] = case_id
                if in_run.setdefault((run_id, question), case_id) != case_id:
                    shared.add(question)

    def renumbered(trials: Trials, asked: _Texts) -> _Texts:
        return [
            ids[question] if case_id is not None and is_positional(stored) and question not in shared else case_id
            for case_id, stored, question in zip(trials.case_id, trials.question, asked, strict=True)
        ]

    return list(map(renumbered, sides, questions))


def _by_question(both: Sequence[Places], asked: Sequence[_Texts]) -> dict[str | None, Both]:
    """A trial whose question is unknown goes with its side's last known one, or else with the other side's."""
    known = [list(filter(None, own)) for own in asked]
    old, new = (
        {at: text or (known[side] or known[1 - side])[-1] for at, text in zip(both[side], asked[side], strict=True)}
        for side in (0, 1)
    )
    return grouped(both, (old.__getitem__, new.__getitem__))
