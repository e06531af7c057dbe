"""Add result files to the ledger, which is made if need be.

The format is told from content: eval-core, car coder-ab, RLM logs, Inspect, Harbor, promptfoo,
SWE-bench, Terminal-Bench, tau-bench, lm-eval, OpenHands, aider, DeepEval, JUnit XML, plain rows
in JSON, CSV, TSV or Parquet, a plug-in's, or another ledger. Importing again adds only what is new.

examples:
  ledger import results/
  ledger import report.json --tag baseline
  ledger import runs.jsonl --map case=task_id --map score=reward
  ledger import --watch results/
"""

import argparse
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from eval_ledger.cli.console import message_masker, say, say_masked
from eval_ledger.cli.import_options import add_import_options
from eval_ledger.errors import UsageError
from eval_ledger.formats.options import Options, parse_map
from eval_ledger.importing.file_import import Progress
from eval_ledger.importing.importer import import_inputs
from eval_ledger.importing.inputs.discovery import Input, discover
from eval_ledger.importing.report import ImportReport
from eval_ledger.importing.request import Request
from eval_ledger.output.reports import import_report


def configure(parser: argparse.ArgumentParser) -> None:
    add_import_options(parser, paths="*")
    parser.add_argument("--dry-run", action="store_true", help="show how each file would be read, and write nothing")


def request_of(args: argparse.Namespace) -> Request:
    options = Options(args.arm, args.suite, parse_map(args.map), args.pass_at, args.no_verdict)
    dry_run = getattr(args, "dry_run", False)
    return Request(options, args.name, args.tag, args.transcripts, args.case_info, args.new, dry_run)


def import_now(args: argparse.Namespace) -> ImportReport:
    request, inputs = request_of(args), discover(args.paths)
    with _progress_bar(inputs) as progress:
        report = import_inputs(args.db, inputs, request, progress)
    _tell(report)
    return report


def _tell(report: ImportReport) -> None:
    say_masked(import_report.lines(report, message_masker().text))


def run(args: argparse.Namespace) -> int:
    if not args.paths and (args.watch or not args.case_info):
        raise UsageError("name the files or folders to import, as in 'ledger import results/'")
    if not args.watch:
        return 0 if import_now(args).ok else 1
    if args.dry_run:
        raise UsageError("--dry-run cannot be combined with --watch")
    from eval_ledger.importing.watching import watch

    with suppress(KeyboardInterrupt):
        for at, report in enumerate(watch(args.db, args.paths, request_of(args))):
            if not report.recognised_nothing:
                _tell(report)
            if at == 0:
                say("watching for changes; Ctrl-C stops")
    return 0


@contextmanager
def _progress_bar(inputs: Sequence[Input]) -> Iterator[Progress | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = ("importing", progress.BarColumn(), progress.DownloadColumn(), progress.TimeRemainingColumn())
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task, drawn = bar.add_task("", total=sum(item.size for item in inputs) or None), 0.0

        def show(done: int) -> None:
            """A thread to draw the bar would rule out a forked reader."""
            nonlocal drawn
            if (now := time.monotonic()) > drawn + 0.2:
                drawn = now
                bar.update(task, completed=done, refresh=True)

        yield show
