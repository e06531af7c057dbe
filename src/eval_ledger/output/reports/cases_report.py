"""Cases across runs, and their failures by cause, as tables for people."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from operator import attrgetter
from typing import Any

from eval_ledger.analysis.history.case_history import CaseHistory
from eval_ledger.analysis.history.causes import Cause
from eval_ledger.output import numbers, text
from eval_ledger.output.blocks import Block, Column, Paragraph, Table
from eval_ledger.output.render.table import GAP
from eval_ledger.records.causes import folded

_SHORTEST_HISTORY, _LONGEST_HISTORY = 8, 40


def health(row: CaseHistory) -> str:
    if row.question:
        return "replaced"
    if row.inverted:
        return "inverted"
    if not row.since:
        return row.health or ""
    from eval_ledger.output.reports.change_sentences import day

    return f"{row.health} {day(row.since)}"


def health_counts(rows: Sequence[CaseHistory]) -> Iterator[Block]:
    """What to look at in a list too long to read."""
    found = dict.fromkeys(("broken", "flaky", "inverted", "always pass", "never pass"), 0)
    for name in {"broken", "flaky"} & {one.health for row in rows for one in row.series}:
        found[name] = len({at for at, row in enumerate(rows) for one in row.series if one.health == name})
    for (inverted, passed, scored), count in Counter(map(attrgetter("inverted", "passed", "scored"), rows)).items():
        found["inverted"] += count * inverted
        if scored > 1 and passed in (0, scored):
            found["always pass" if passed else "never pass"] += count
    if len(rows) > 10 and (said := ", ".join(f"{count:,} {name}" for name, count in found.items() if count)):
        yield Paragraph(f"Of {len(rows):,} cases: {said}. --health lists each kind.", "dim")


def by_arm(row: CaseHistory) -> list[CaseHistory]:
    """A row for each series that ran the case, in place of the one that tells most."""
    return [
        row._replace(arm=one.arm, model=one.model, health=one.health, since=one.since, series=(one,))
        for one in sorted(row.series, key=lambda one: (one.arm, one.model or ""))
    ]


def _history(marks: str, longest: int) -> str:
    shown = marks if len(marks) <= longest else "…" + marks[1 - longest :]
    return shown.translate(numbers.MARK_GLYPHS)


def cases_table(rows: Sequence[CaseHistory], room: int | None = None) -> Table:
    """A row draws one series, and names it. A suite or run is essential only where it tells two cases apart.

    Where `room` is short, the history gives way, and then the count of passes, since people copy the ids.
    """
    drawn = [row.telling for row in rows]
    arm_of, ids = attrgetter("arm", "model"), [row.case_id for row in rows]
    arms = set(map(arm_of, drawn))
    several = len(arms) > 1 or any(arm_of(one) not in arms for row in rows for one in row.series)
    models = Counter(arm for arm, _ in arms)
    names = {(arm, model): f"{arm} ({model})" if models[arm] > 1 and model else arm for arm, model in arms}
    origins = {
        heading: [str(getattr(row, name) or "") for row in rows]
        for heading, name in (("suite", "suite"), ("run", "run_id"))
        if any(map(attrgetter(name), rows))
    }
    alike = origins and len(set(ids)) < len(set(zip(ids, *origins.values(), strict=True)))
    essential = {
        "case": ids,
        **(origins if alike else {}),
        **({"arm": list(map(names.__getitem__, map(arm_of, drawn)))} if several else {}),
        "health": list(map(health, rows)),
        "passed": list(map(cache("{0[0]}/{0[1]}".format), map(attrgetter("passed", "scored"), drawn))),
    }
    widths = {name: max(map(text.width, {name, *cells})) + GAP for name, cells in essential.items() if room}
    spare = room - sum(widths.values()) if room else _LONGEST_HISTORY
    crowded = {"passed": essential.pop("passed")} if spare < _SHORTEST_HISTORY else {}
    longest = max(_SHORTEST_HISTORY, min(spare + (widths["passed"] if crowded else 0), _LONGEST_HISTORY))
    histories = [one.history for one in drawn]
    essential["history"] = list(map(cache(lambda marks: _history(marks, longest)), histories))
    counts: dict[str, list[Any]] = {"flips": [one.flips for one in drawn]}
    for name, mark in (("infra", "I"), ("unscored", "U")):
        if mark in "".join(histories):
            counts[name] = [marks.count(mark) for marks in histories]
    counts = {name: cells for name, cells in counts.items() if any(cells)}
    columns = essential | crowded | counts | origins
    typed = [Column(name, "number" if name in ("run", "passed", *counts) else "text") for name in columns]
    return Table(typed, list(zip(*columns.values(), strict=True)), len(essential), ("history",))


def causes_table(rows: Sequence[Cause], mask: Callable[[str], str]) -> Table:
    """A cause is masked before it is folded, since a password without its digits would no longer be recognised."""
    cells = [(row.failures, row.cases, folded(row.example and mask(row.example)), row.example_case) for row in rows]
    return Table((Column("failures"), Column("cases"), "cause", "example case"), cells, essential=3)


def with_groups(table: Table, by: str, values: Sequence[Any]) -> Table:
    """The table with each row's value of a field in front."""
    rows = [(numbers.group_label(value), *row) for value, row in zip(values, table.rows, strict=True)]
    return table._replace(columns=[by, *table.columns], rows=rows, essential=table.essential + 1)
