"""What to call a run, and its arm where nothing else labels it: the nearest name that tells its file apart."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

_SAYS_NOTHING = frozenset({"result", "results", "output", "outputs", "eval_results", "per_instance_details"})
_PASSING_SUFFIX = re.compile(
    r"(?<=\w)(\.(jsonl?|ndjson|eval|csv|tsv|parquet|xml))(\.(tmp|temp|part|partial|\d+))$", re.IGNORECASE
)
_ONLY_A_TIME = re.compile(r"[\d_.:+TZ -]+")

_Parts = tuple[str, ...]
"""A file's own name and then its folders, going up."""


class Names(NamedTuple):
    run: str
    arm: str


def plain_file_name(path: str) -> str:
    """Without `.gz`, or what marks a file as temporary or rotated."""
    name = os.path.basename(path)
    return _PASSING_SUFFIX.sub(r"\1", name[:-3] if name.lower().endswith(".gz") else name)


def is_same_name(path: str | None, other: str | None) -> bool:
    """False for two files such as `results.json`, whose name is no sign that they are one."""
    if not path or not other or (name := plain_file_name(path)) != plain_file_name(other):
        return False
    return path == other or os.path.splitext(name)[0].lower() not in _SAYS_NOTHING


def names_for(stems: Mapping[str, str], seen: Iterable[str], here: str) -> dict[str, Names]:
    """Names by absolute path. `seen` are the paths of such names that the ledger has seen already."""
    groups, namesakes = _by_name(stems), _by_name(seen)
    chosen: dict[str, tuple[_Parts, _Parts]] = {}
    for name, paths in groups.items():
        stem, others = stems[paths[0]], {*namesakes.get(name, ()), *paths}
        if len(others) > 1 or stem.lower() in _SAYS_NOTHING:
            # A folder named for a day tells runs apart, but as an arm it would leave every series one run long.
            runs, arms = (_telling(stem, paths, others, here, dated=dated) for dated in (True, False))
            chosen.update(zip(paths, zip(runs, arms, strict=True), strict=True))
    # Two files of one folder would otherwise both go by that folder.
    stems_under = Counter(run for run, _ in {(run, stems[path]) for path, (run, _) in chosen.items()})
    names = {path: Names(stem, stem) for path, stem in stems.items()}
    for path, (run, arm) in chosen.items():
        stem = stems[path]
        own = (stem,) if stems_under[run] > 1 and stem.lower() not in _SAYS_NOTHING else ()
        names[path] = Names(*("/".join(reversed(own + parts)) if parts else stem for parts in (run, arm)))
    return names


def _by_name(paths: Iterable[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for path in paths:
        found[os.path.basename(path)].append(path)
    return found


def _telling(stem: str, paths: Sequence[str], every: Iterable[str], here: str, *, dated: bool) -> list[_Parts]:
    """For each of `paths`, the nearest folders that set it apart from every namesake. Empty where the stem does."""
    folders = {path: _folders(path, dated) for path in every}
    distinct = set(folders.values())
    mine = {folders[path] for path in paths}
    telling, before = [], dict.fromkeys(mine, len(distinct))
    for depth in range(max(map(len, distinct))):
        if max(before.values()) == 1:
            break
        counts = Counter(parts[: depth + 1] for parts in distinct)
        now = {parts: counts[parts[: depth + 1]] for parts in mine}
        telling += [depth] if now != before else []
        before = now
    found = [tuple(folders[path][at] for at in telling if at < len(folders[path])) for path in paths]
    if stem.lower() in _SAYS_NOTHING:
        return [parts or _nearest_meaningful(path, here, dated) for parts, path in zip(found, paths, strict=True)]
    return found


def _folders(path: str, dated: bool) -> _Parts:
    names = (name for name in reversed(os.path.dirname(path).split(os.sep)) if not name.startswith("."))
    return tuple(name for name in names if name and (dated or not _ONLY_A_TIME.fullmatch(name)))


def _nearest_meaningful(path: str, here: str, dated: bool) -> _Parts:
    """The folder in which the user stands says nothing about one file in it."""
    inside = path.removeprefix(os.path.join(here, ""))
    return tuple(name for name in _folders(inside, dated) if name.lower() not in (*_SAYS_NOTHING, "out"))[:1]
