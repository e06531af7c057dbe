"""From what a user types for a run or an arm to the thing itself."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

import orjson

from eval_ledger.analysis.runs.series import series_keys
from eval_ledger.errors import LedgerError
from eval_ledger.exact_json import clean_text
from eval_ledger.store.database import Database, Parameters

_NEWEST_FIRST = "ORDER BY ran_at DESC, id DESC"


class RunRef(NamedTuple):
    id: int
    name: str
    format: str
    ran_at: str


def _runs(db: Database, clause: str, parameters: Parameters = ()) -> list[RunRef]:
    return [RunRef(*row) for row in db.execute(f"SELECT id, name, format, ran_at FROM runs {clause}", parameters)]


def select_runs(db: Database, selector: str | int) -> list[RunRef]:
    """The runs that a selector means, newest first. Only a glob, a range and `all@tag` can mean several."""
    text = clean_text(str(selector))
    if re.fullmatch(r"[0-9]{1,18}", text) and (found := _runs(db, "WHERE id = ?", [int(text)])):
        return found
    if back := re.fullmatch(r"latest(?:~([0-9]{1,18}))?", text):
        if found := _runs(db, f"{_NEWEST_FIRST} LIMIT 1 OFFSET ?", [int(back[1] or 0)]):
            return found
        raise LedgerError(f"there is no run '{text}'; {_some_runs(db)}")
    named = _runs(db, f"WHERE name = ? {_NEWEST_FIRST} LIMIT 1", [text])
    if not named and (ends := re.fullmatch(r"(.*?)\.\.(.*)", text)) and any(ends.groups()):
        return _range(db, ends[1], ends[2])
    if tagged := re.fullmatch(r"(all)?@(.+)", text):
        return _tagged(db, tagged[2], every=bool(tagged[1]))
    if named:
        return named
    found = _runs(db, f"WHERE name BETWEEN ? AND ? {_NEWEST_FIRST}", [text, text + "\U0010ffff"]) if text else []
    if len({run.name for run in found}) > 1:
        some = listed((f"{run.name} ({run.id})" for run in found), most=3)
        raise LedgerError(f"'{text}' fits several runs: {some}; '{text}*' means them all")
    if found:
        return found[:1]
    if re.search(r"[*?\[]", text) and (found := [r for r in _runs(db, _NEWEST_FIRST) if fnmatchcase(r.name, text)]):
        return found
    raise LedgerError(_as_arm_or_case(db, text) or f"there is no run '{text}'; {_some_runs(db, text)}")


def _as_arm_or_case(db: Database, text: str) -> str | None:
    """What to type instead, if the text names an arm or a case."""
    if runs := _runs(db, f"WHERE id IN (SELECT run_id FROM arms WHERE arm = ?) {_NEWEST_FIRST} LIMIT 1", [text]):
        latest = runs[0].id
        ways = f"{latest}:{text} (the latest) or ..{latest}:{text} (its whole series)"
        return f"'{text}' is an arm, not a run; name its runs, as in {ways}"
    if not text.isdecimal() and db.value("SELECT 1 FROM _case_sets WHERE instr(cases, ?)", [orjson.dumps(text)]):
        if not db.value("SELECT 1 FROM arms WHERE suite = ?", [text]):
            ways = f"'ledger cases --case {text}' follows it, and 'ledger show RUN {text}' opens it"
            return f"'{text}' is a case, not a run; {ways}"
        return f"'{text}' is a suite, not a run; choose it with --suite"
    return None


def select_run(db: Database, selector: str | int) -> RunRef:
    found = select_runs(db, selector)
    if len(found) > 1:
        raise LedgerError(f"'{selector}' means several runs, and one is needed: {listed(r.name for r in found)}")
    return found[0]


def select_ids(db: Database, selectors: Sequence[str | int]) -> list[int] | None:
    """The ids of all the selected runs; None, meaning every run, when there is no selector."""
    return list(dict.fromkeys(run.id for text in selectors for run in select_runs(db, text))) if selectors else None


def among(column: str, ids: Iterable[int] | None) -> str:
    """An SQL condition for the result of `select_ids`."""
    return "1" if ids is None else f"{column} IN ({','.join(map(str, ids))})"


def _range(db: Database, first: str, last: str) -> list[RunRef]:
    """The runs of a series from one to another, both included. An end that is left out is open."""
    start, end = (select_run(db, text) if text else None for text in (first, last))
    ends = [run for run in (start, end) if run]
    if start and end and (start.ran_at, start.id) > (end.ran_at, end.id):
        raise LedgerError(f"{first} ran after {last}; a range goes from old to new, as in {last}..{first}")
    keys = series_keys(db)
    shared = set.intersection(*({series for (run_id, _), series in keys.items() if run_id == run.id} for run in ends))
    if not shared:
        raise LedgerError(f"{first}..{last} is no range: its ends must be runs of one arm, model and suite")
    ids = {run_id for (run_id, _), series in keys.items() if series in shared}
    return [
        run
        for run in _runs(db, f"WHERE {among('id', ids)} {_NEWEST_FIRST}")
        if (not start or (start.ran_at, start.id) <= (run.ran_at, run.id))
        and (not end or (run.ran_at, run.id) <= (end.ran_at, end.id))
    ]


def _tagged(db: Database, tag: str, *, every: bool) -> list[RunRef]:
    order = _NEWEST_FIRST if every else "ORDER BY tagged_at DESC, id DESC LIMIT 1"
    if found := _runs(db, f"JOIN tags ON run_id = id WHERE tag = ? {order}", [tag]):
        return found
    tags = db.column("SELECT DISTINCT tag FROM tags ORDER BY tag")
    hint = f"the tags are {listed(tags)}" if tags else f"give it to one with 'ledger tag RUN {tag}'"
    raise LedgerError(f"no run has the tag '{tag}'; {hint}")


def _some_runs(db: Database, text: str = "") -> str:
    alike = _runs(db, f"WHERE instr(lower(name), lower(?)) {_NEWEST_FIRST} LIMIT 9", [text])
    found = alike or _runs(db, f"{_NEWEST_FIRST} LIMIT 9")
    if not found:
        return "the ledger has no runs yet"
    return f"{'the closest' if alike and text else 'the newest'} are {listed(f'{r.name} ({r.id})' for r in found)}"


def arms_of(db: Database, run_id: int) -> list[str]:
    return db.column("SELECT arm FROM arms WHERE run_id = ? ORDER BY rowid", [run_id])


def select_arm(db: Database, text: str) -> tuple[RunRef, str | None]:
    """`RUN` or `RUN:ARM`."""
    selector, arm = split_side(db, text)
    run = select_run(db, selector)
    return run, pick("arm", arm, arms_of(db, run.id), f"run {run.name}") if arm else None


def split_side(db: Database, text: str) -> tuple[str, str]:
    """At the first colon, unless the whole text is a run's name, as one made from a time can be."""
    selector, colon, arm = clean_text(text).partition(":")
    return (text, "") if colon and _runs(db, "WHERE name = ? LIMIT 1", [clean_text(text)]) else (selector, arm)


def pick(kind: str, text: str, known: Sequence[str], where: str) -> str:
    """The one of `known` that `text` names, in full or by a unique beginning."""
    fitting = [text] if text in known else [name for name in known if name.lower().startswith(text.lower())]
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        raise LedgerError(f"'{text}' fits several {kind}s of {where}: {listed(fitting)}")
    alike = [name for name in known if text.lower() in name.lower()]
    raise LedgerError(f"{where} has no {kind} '{text}'; it has {listed(alike or known) or 'none'}")


def listed(names: Iterable[str], most: int = 8, end: str = "") -> str:
    """`end` is a full stop, which an ellipsis does without."""
    names = list(names)
    return ", ".join(names[:most]) + (", …" if len(names) > most else end)
