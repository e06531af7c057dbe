"""An arm's figures, and the one function that works them out. Nothing here reads a ledger."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import orjson

from eval_ledger.stats import rates
from eval_ledger.store.schema import MARKS

REPLAY = "replay"
"""In place of a status, for a cached answer that repeats an earlier trial. It counts only in `attempted`."""
REPLAY_SQL = "(_replay AND trial > 1)"
_NOT_PASSES = MARKS["fail"] + MARKS["infra"] + MARKS["unscored"]
JSON_COLUMNS = frozenset({"pass_at_k", "pass_hat_k", "cases_at_k", "mean_scores", "tags"})


@dataclass(kw_only=True)
class ArmSummary:
    """The figures of some outcomes of one arm. Each is a column of the table `arms`."""

    kind: str
    arm: str
    model: str | None
    attempted: int
    scored: int
    passed: int
    infra: int
    unscored: int
    errors: int
    timeouts: int
    cases: int
    trials: int
    pass_rate: float | None
    ci_low: float | None
    ci_high: float | None
    stderr: float | None
    pass_at_k: dict[str, float] | None
    pass_hat_k: dict[str, float] | None
    cases_at_k: dict[str, int] | None
    mean_ms: float | None
    p50_ms: float | None
    p95_ms: float | None
    tokens_out: float | None
    tokens_known: int
    cost: float | None
    cost_known: int
    cost_per_pass: float | None
    case_set: str | None
    suite: str | None
    missing: int
    """Tasks that were never submitted."""
    graded: bool
    mean_score: float | None
    mean_scores: dict[str, float] | None

    @property
    def headline(self) -> float | None:
        """The figure to lead with: a graded arm's mean score, else the pass rate."""
        return self.mean_score if self.graded else self.pass_rate

    @property
    def replays(self) -> int:
        return max(0, self.attempted - self.scored - self.infra - self.unscored)

    def to_dict(self) -> dict[str, Any]:
        """The object that `--format json` prints."""
        return dict(vars(self))

    def to_row(self) -> dict[str, Any]:
        """As `to_dict`, with lists and objects as JSON text."""
        row = self.to_dict()
        nested = (name for name in JSON_COLUMNS if isinstance(row.get(name), dict | list))
        return row | {name: orjson.dumps(row[name]).decode() for name in nested}

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> Self:
        """The reverse of `to_row`. It takes the row over."""
        for name in JSON_COLUMNS:
            if row.get(name):
                row[name] = orjson.loads(row[name])
        row["graded"] = bool(row["graded"])
        return cls(**row)


FIGURES = tuple(figure.name for figure in fields(ArmSummary))


@dataclass
class Totals:
    """Sums over some outcomes of one arm: all that `summary_of` needs."""

    kind: str
    arm: str
    models: set[str | None] = field(default_factory=set)
    suites: set[str | None] = field(default_factory=set)
    statuses: Counter[str] = field(default_factory=Counter)
    failures: Counter[str | None] = field(default_factory=Counter)
    tokens: float = 0
    tokens_known: int = 0
    cost: float = 0.0
    cost_known: int = 0
    passes_with_cost: int = 0
    score: float = 0.0
    graded: int = 0
    named_scores: dict[str, tuple[float, int]] = field(default_factory=dict)
    """Each name's sum, and how many scored outcomes have it."""
    missing: int = 0


Times = tuple[float | None, float | None, float | None]
"""The mean, the median and the 95th percentile."""


def summary_of(totals: Totals, marks: Mapping[str, int], times: Times, case_set: str | None = None) -> ArmSummary:
    """`marks` says how many cases have each string of letters, a letter for each trial.

    pass@k speaks of one set of cases, so without a `case_set` it is left out.
    """
    statuses = totals.statuses
    scored = statuses["pass"] + statuses["fail"]
    means = {name: total / n for name, (total, n) in sorted(totals.named_scores.items()) if math.isfinite(total)}
    return ArmSummary(
        kind=totals.kind,
        arm=totals.arm,
        model=model_of(totals.models),
        attempted=statuses.total(),
        scored=scored,
        passed=statuses["pass"],
        infra=statuses["infra"],
        unscored=statuses["unscored"],
        errors=totals.failures["error"],
        timeouts=totals.failures["timeout"],
        **_rates(marks, statuses["pass"], statuses["fail"], MARKS["fail"], case_set),
        mean_ms=times[0],
        p50_ms=times[1],
        p95_ms=times[2],
        tokens_out=totals.tokens if totals.tokens_known else None,
        tokens_known=totals.tokens_known,
        cost=totals.cost if totals.cost_known else None,
        cost_known=totals.cost_known,
        cost_per_pass=rates.cost_per_pass(totals.cost, totals.passes_with_cost),
        case_set=case_set,
        suite=next(iter(totals.suites)) if len(totals.suites) == 1 else None,
        missing=totals.missing,
        graded=2 * totals.graded > scored,
        mean_score=totals.score / scored if scored else None,
        mean_scores=means or None,
    )


def model_of(models: set[str | None]) -> str | None:
    """An arm's model: the one that its outcomes name. An outcome that names none, as infra may, is no second one."""
    named = models - {None}
    return named.pop() if len(named) == 1 else None


def strictly(summary: ArmSummary, marks: Mapping[str, int], *, with_missing: bool) -> ArmSummary:
    """The figures with all that was left out as a loss, with a score of 0. Times, tokens and costs stay."""
    missing = summary.missing if with_missing else 0
    scored = summary.scored + summary.infra + summary.unscored + missing
    share = summary.scored / scored if scored else 0
    return replace(
        summary,
        **_rates(marks, summary.passed, scored - summary.passed, _NOT_PASSES, summary.case_set),
        attempted=summary.attempted + missing,
        scored=scored,
        infra=0,
        unscored=0,
        missing=summary.missing - missing,
        mean_score=(summary.mean_score or 0) * share if scored else None,
        mean_scores=summary.mean_scores and {name: mean * share for name, mean in summary.mean_scores.items()},
    )


def _rates(
    marks: Mapping[str, int], passes: int, losses: int, losing_marks: str, case_set: str | None
) -> dict[str, Any]:
    counts: dict[tuple[int, int], int] = {}
    for mark, n in marks.items():
        won, lost = mark.count(MARKS["pass"]), sum(map(mark.count, losing_marks))
        passes, losses = passes - n * won, losses - n * lost
        if won + lost:
            counts[won, won + lost] = counts.get((won, won + lost), 0) + n
    for alone, n in (((1, 1), passes), ((0, 1), losses)):  # What is left has no case id.
        if n > 0:
            counts[alone] = counts.get(alone, 0) + n
    rate = rates.pass_rate(counts)
    trials = max((n for _, n in counts), default=0)
    at_k = rates.at_k(counts) if trials > 1 and case_set else []
    return {
        "cases": rate.cases,
        "trials": trials,
        "pass_rate": rate.rate,
        "ci_low": rate.low,
        "ci_high": rate.high,
        "stderr": rate.stderr,
        "pass_at_k": {str(row.k): row.pass_at_k for row in at_k} or None,
        "pass_hat_k": {str(row.k): row.pass_hat_k for row in at_k} or None,
        "cases_at_k": {str(row.k): row.cases for row in at_k} or None,
    }
