"""From the paths that a user gives to the files and job folders that they mean."""

import glob
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from eval_ledger.formats import registry
from eval_ledger.formats.harnesses import signs
from eval_ledger.formats.harnesses.signs import Claim
from eval_ledger.importing.inputs.names import Names, plain_file_name

STDIN = "-"
_NEVER_RESULTS = ("node_modules", "__pycache__", "__MACOSX")
_BACKUPS = ("~", ".bak", ".swp")
_UNFINISHED = (".tmp", ".temp", ".part", ".partial")
_JOB_DEPTH = 3
"""How far below a job's folder its files lie."""


@dataclass
class Input:
    path: str
    named: bool
    """The user gave this very path, as opposed to a folder above it."""
    members: list[Path] = field(default_factory=list)
    """The files of a run that is spread over several. `path` is their folder, or the first of them."""
    fault: str | None = None
    chosen_names: Names | None = None
    """Set once the other inputs and the ledger are known."""
    is_seen: bool = False
    """Whether the ledger knew a file at this path when the import began."""
    claim: Claim | None = None
    apart: list["Input"] = field(default_factory=list)
    """Those of its members that were found as files, and could be read one by one."""

    @property
    def names(self) -> Names:
        return self.chosen_names or Names(self.stem, self.stem)

    @cached_property
    def is_folder(self) -> bool:
        return bool(self.members) and os.path.isdir(self.path)

    @cached_property
    def stem(self) -> str:
        if self.claim and self.claim.nameless:
            return "results"
        if self.is_folder:
            return os.path.basename(os.path.abspath(self.path))
        return "stdin" if self.path == STDIN else os.path.splitext(plain_file_name(self.path))[0]

    @cached_property
    def real_path(self) -> str | None:
        """With links resolved. None for the name of a pipe, which means something else to each process."""
        is_pipe = self.path == STDIN or self.path.startswith(("/dev/std", "/dev/fd/", "/proc/"))
        return None if is_pipe else os.path.realpath(self.path)

    def files(self) -> Sequence[str | Path]:
        return self.members or [self.path]

    def folder(self) -> str:
        """Where paths inside it start from."""
        return self.path if self.is_folder else os.path.dirname(self.path) or "."

    @cached_property
    def size(self) -> int:
        """When it was first asked for."""
        try:
            return sum(map(os.path.getsize, self.files()))
        except OSError:
            return 0


def discover(paths: Iterable[str], *, named: bool = True) -> list[Input]:
    """Each input once, in the order given, and by name within a folder."""
    finder = _Finder(named)
    found: dict[str, Input] = {}
    for path in paths:
        for item in finder.expand(path):
            place = os.path.abspath(item.path)
            # A file that was found for itself takes the place of the run that it shows, which the finder keeps.
            if place not in found or found[place].claim:
                found[place] = item
    return finder.without_side_files(found)


class _Finder:
    def __init__(self, named: bool) -> None:
        self._named = named
        self._members = cache(lambda folder: registry.members(Path(folder)))
        self._member_set = cache(lambda folder: set(map(str, self._members(folder))))
        self._walked: set[str] = set()
        self._runs: dict[str, Input] = {}
        self._owners: dict[str, Input] = {}
        """By path, the run that a file or folder belongs to."""

    def without_side_files(self, found: dict[str, Input]) -> list[Input]:
        """A run may show itself only after some of its files have been found."""
        if not self._runs:
            return list(found.values())
        claims = [run.claim for run in self._runs.values() if run.claim]
        inputs, members = [], {str(file) for claim in claims for file in set(claim.members).difference(claim.side)}
        for path, item in found.items():
            owner = self._runs.get(path) or self._owner(path)
            if not owner or path in self._runs:
                inputs.append(owner or item)
            if owner and not item.claim and path in members:
                owner.apart.append(item)
        return inputs

    def _owner(self, path: str) -> Input | None:
        while path not in self._owners and (above := os.path.dirname(path)) != path:
            path = above
        return self._owners.get(path)

    def _run_shown_by(self, file: str) -> Iterator[Input]:
        path = os.path.abspath(file)
        if (self._owners and self._owner(path)) or not (claim := signs.claim_of(path)) or str(claim.path) in self._runs:
            return
        shown = str(claim.path) if os.path.isabs(file) else os.path.relpath(claim.path)
        item = self._runs[str(claim.path)] = Input(shown, True, list(claim.members), claim=claim)
        self._owners |= dict.fromkeys(map(str, (*claim.members, *claim.side)), item)
        yield item

    def expand(self, path: str) -> Iterator[Input]:
        if path == STDIN:
            yield Input(path, named=True)
            return
        path = path if os.path.lexists(path) else os.path.expanduser(path)
        matches = [path] if os.path.lexists(path) else _matches(path)
        if not matches:
            wild = glob.has_magic(path)
            yield Input(path, True, fault="no file matches this pattern" if wild else "no such file or folder")
        for match in matches:
            if job := self._job_around(match):
                yield job
            elif os.path.isdir(match):
                yield from self._walk(match)
            else:
                yield Input(match, self._named)
                if signs.may_show_run(os.path.basename(match)):
                    yield from self._run_shown_by(match)

    def _job_around(self, path: str) -> Input | None:
        """The job that a file or a trial's folder belongs to, so that `job/*` means the job."""
        folder = target = os.path.abspath(path)
        for _ in range(_JOB_DEPTH):
            folder = os.path.dirname(folder)
            try:
                files = self._member_set(folder)
            except OSError:  # A folder above the path need not be readable.
                continue
            if target in files or (files and any(file.startswith(target + os.sep) for file in files)):
                shown = folder if os.path.isabs(path) else os.path.relpath(folder)
                return Input(shown, True, self._members(folder))
        return None

    def _walk(self, folder: str) -> Iterator[Input]:
        if (real := os.path.realpath(folder)) in self._walked:  # Links may form a loop.
            return
        self._walked.add(real)
        if self._owners and self._owner(os.path.abspath(folder)):
            return
        try:
            if members := self._members(os.path.abspath(folder)):
                yield Input(folder, True, members)
                return
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            yield Input(folder, True, fault=f"cannot read this folder: {error.strerror}")
            return
        # Runs come first, so that their trials' folders need not be searched.
        runs = {entry.name: list(self._run_shown_by(entry.path)) for entry in entries if signs.may_show_run(entry.name)}
        for entry in entries:
            yield from runs.get(entry.name, ())
            if is_hidden(entry.name):
                continue
            if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():
                yield from self._walk(entry.path)
            elif not _is_spare_copy(entry.path):
                item = Input(entry.path, named=False)
                if not entry.is_symlink():  # Resolving each file's path would repeat the work for its folder.
                    item.real_path = os.path.join(real, entry.name)
                yield item


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name in _NEVER_RESULTS


def _is_spare_copy(path: str) -> bool:
    """An editor's backup, or a file that is about to replace the one beside it. Either would count a run twice."""
    return path.endswith(_BACKUPS) or (path.endswith(_UNFINISHED) and os.path.isfile(os.path.splitext(path)[0]))


def _matches(pattern: str) -> list[str]:
    """Brackets may be part of a folder's name, as in `run [1]/*.json`."""
    return sorted(glob.glob(pattern, recursive=True) or glob.glob(pattern.replace("[", "[[]"), recursive=True))
