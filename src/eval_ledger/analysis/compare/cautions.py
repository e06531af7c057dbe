"""The warnings of a comparison: every reason to trust its verdict less."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress

from eval_ledger.analysis.caution import Caution
from eval_ledger.analysis.compare.cases import Cases
from eval_ledger.analysis.compare.columns import Trials
from eval_ledger.analysis.compare.result import Comparison, SideFigures
from eval_ledger.analysis.selectors import listed

_LIMIT = re.compile(r"(?:wall bound|timed out after|time limit) (\d+(?:\.\d+)?) ?(?:s\b|seconds|reached)")
_TRIVIAL = 0.02
"""A smaller share of the trials is not worth a warning. The bounds on the delta still account for it."""


def about(found: Comparison, cases: Cases) -> Iterator[Caution]:
    old, new = cases.trials
    if not (old.size and new.size):
        return
    yield from _pairing(found, old, new, cases)
    yield from _exclusions(found, old, new)
    yield from _models(found, old, new)
    yield from _time_limits(found, old, new, cases)
    if (cost := found.measures.get("cost")) and cost.known < 1 - _TRIVIAL:
        known = f"only {cost.pairs}" if cost.pairs else "none"
        known = f"{known} of {found.paired} pairs" if cost.pairs < found.paired else f"{cost.known:.0%} of the trials"
        yield Caution("cost_partly_known", f"Cost is known on both sides for {known}; the rest may have cost more.")


def selection(counts: Sequence[Mapping[str, tuple[int, int]]]) -> Iterator[Caution]:
    """`counts` has, for each side, how many outcomes of each case ran and how many the condition selected."""
    both = [(*counts[0][case_id], *counts[1][case_id]) for case_id in counts[0].keys() & counts[1].keys()]
    if uneven := sum(old != new and old * new_ran != new * old_ran for old_ran, old, new_ran, new in both):
        yield Caution(
            "selection_differs",
            f"The condition selects differently on the two sides in {uneven:,} of {len(both):,} shared cases. "
            "One that depends on how a trial went, as on its duration, biases the gap.",
        )


def _pairing(found: Comparison, old: Trials, new: Trials, cases: Cases) -> Iterator[Caution]:
    if found.changed:
        yield Caution(
            "questions_changed",
            f"The question or task differs between the sides for {found.changed:,} of the ids, which do not pair.",
        )
    if nameless := old.case_id.count(None) + new.case_id.count(None):
        yield Caution("no_case_id", f"Outcomes with no case id cannot be paired: {nameless} left out.")
    suites = [sorted(filter(None, set(trials.suite))) for trials in (old, new)]
    if all(suites) and not set(suites[0]) & set(suites[1]):
        yield Caution(
            "suites_differ",
            f"The sides ran different suites ({listed(suites[0])}; {listed(suites[1])}), whose cases never pair.",
        )
    bare = (
        None in (old.suite[theirs[0]], new.suite[ours[0]]) and None in (old.question[theirs[0]], new.question[ours[0]])
        for theirs, ours in compress(zip(cases.old, cases.new, strict=True), map(str.isdecimal, cases.case_id))
        if theirs and ours
    )
    if found.baseline.run_ids != found.candidate.run_ids and any(bare):
        yield Caution(
            "bare_case_ids", "Case ids are bare numbers of unknown suite: make sure that both sides ran the same cases."
        )


def _exclusions(found: Comparison, old: Trials, new: Trials) -> Iterator[Caution]:
    def lost(side: SideFigures, trials: Trials) -> tuple[int, int]:
        absent = max(side.missing, side.unsubmitted)
        return trials.value.count(None) + absent, side.attempted + absent

    (old_lost, old_all), (new_lost, new_all) = lost(found.baseline, old), lost(found.candidate, new)
    if abs(old_lost / old_all - new_lost / new_all) >= _TRIVIAL:
        why = f"infra, missing or with no {found.on}" if found.on else "infra, unscored or missing"
        yield Caution(
            "unequal_exclusions",
            f"Unequal exclusions: {old_lost:,} of {old_all:,} trials of {found.baseline.label} are left out ({why}), "
            f"against {new_lost:,} of {new_all:,} of {found.candidate.label}.",
        )
    bounded = found.delta_min is not None and found.delta_max is not None and found.delta_min <= 0 <= found.delta_max
    if bounded and found.verdict_these_cases != "inconclusive":
        yield Caution("exclusions_could_reverse", "The excluded cases are enough to reverse the verdict.")


def _models(found: Comparison, old: Trials, new: Trials) -> Iterator[Caution]:
    named = all(side.model and side.model.endswith(side.label) for side in (found.baseline, found.candidate))
    if found.same_model is False and not named:
        yield Caution(
            "models_differ", f"The sides have different model pins: {found.baseline.model} and {found.candidate.model}."
        )
    for side, trials in ((found.baseline, old), (found.candidate, new)):
        if len(pins := set(filter(None, set(trials.model)))) > 1:
            yield Caution("models_pooled", f"{side.label} pools several models: {listed(sorted(pins), end='.')}")
    unpinned = [side.label for side, trials in ((found.baseline, old), (found.candidate, new)) if not any(trials.model)]
    if unpinned:
        yield Caution(
            "model_unknown", f"The sides are not known to share a model: none is pinned for {' or '.join(unpinned)}."
        )


def _limits(trials: Trials) -> dict[int, float]:
    """The time limit that stopped each trial, where its cause names one."""
    stopped = (at for at, kind in enumerate(trials.failure_kind) if kind == "timeout")
    return {at: float(seen[1]) for at in stopped if (seen := _LIMIT.search(trials.cause[at] or ""))}


def _limits_by_case(cases: Cases, stopped: Sequence[Mapping[int, float]]) -> Iterator[list[set[float]]]:
    for both in zip(cases.old, cases.new, strict=True):
        if not stopped[0].keys().isdisjoint(both[0]):
            yield [{own[at] for at in places if at in own} for own, places in zip(stopped, both, strict=True)]


def _time_limits(found: Comparison, old: Trials, new: Trials, cases: Cases) -> Iterator[Caution]:
    labels = (found.baseline.label, found.candidate.label)
    for change in found.settings:
        if re.search("time_?(limit|out)", change.setting, re.IGNORECASE):
            # Only numbers are quoted, since a setting's text may hold a secret.
            values = ["unset" if value is None else value for value in (change.baseline, change.candidate)]
            plain = all(value == "unset" or isinstance(value, int | float) for value in values)
            said = f"is {values[0]} and {values[1]}" if plain else "differs"
            yield Caution("time_limits_differ", f"The sides had different time limits: {change.setting} {said}.")
            return
    stopped = [_limits(old), _limits(new)]
    if not any(limits := [set(own.values()) for own in stopped]):
        return
    # Some harnesses set a limit for each case, so there only the same case on both sides is evidence.
    per_case = any(len(seen) > 1 for seen in limits) or bool(old.suite[0])
    for a, b in _limits_by_case(cases, stopped) if per_case else [limits]:
        if a and b and a != b:
            yield Caution(
                "time_limits_differ",
                f"The sides had different time limits: {max(a):g} s for {labels[0]}, {max(b):g} s for {labels[1]}.",
            )
            return
    for side, others in enumerate((new, old)):
        longest = max(filter(None, compress(others.duration_ms, map("pass".__eq__, others.status))), default=0) / 1000
        if not per_case and limits[side] and not limits[1 - side] and longest > 1.1 * max(limits[side]):
            yield (
                Caution(
                    "time_limits_differ",
                    f"The sides had different time limits: {labels[side]} was stopped at {max(limits[side]):g} s, "
                    f"and {labels[1 - side]} passed a case after {longest:.0f} s.",
                )
            )
