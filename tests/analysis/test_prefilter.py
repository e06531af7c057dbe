import json
import random
import re
from itertools import product
from pathlib import Path

import pytest
import regex
from builders import ab_report, arm, case, write_json, write_lines

from eval_ledger.access.opening import opened
from eval_ledger.analysis.runs.outcome_view import view_outcome
from eval_ledger.analysis.search import patterns, prefilter
from eval_ledger.analysis.search.hits import Search, search
from eval_ledger.analysis.search.needles import Needles
from eval_ledger.analysis.search.places import text_of

PIECES = [*"aikKsS19 \n\t\0\"'\\/%_<éÉßẞσςΣİıſµμǅ日😀𐐀𐐨\u212a\u212bå\ud83d", "word", "Timeout", "u00e9"]


def assert_no_match_is_ruled_out(ledger, monkeypatch, searches):
    with opened(str(ledger.db)) as db:
        filtered = [list(search(db, wanted)) for wanted in searches]
        every = "SELECT id, 1 FROM outcomes WHERE run_id = ? ORDER BY id"
        monkeypatch.setattr(prefilter.Scan, "candidates", lambda _, own, run_id, fields: own.execute(every, [run_id]))
        for wanted, found in zip(searches, filtered, strict=True):
            assert found == list(search(db, wanted)), ascii(wanted)
    assert sum(map(bool, filtered)) > len(searches) / 2


def some_searches(rng, texts, count):
    for text in rng.choices(texts, k=count):
        start = rng.randrange(len(text))
        yield Search(rng.choice([str, str.upper, str.lower])(text[start : start + rng.choice([1, 2, 4, 12])]))


def test_awkward_text_however_it_is_stored(ledger, tmp_path, monkeypatch):
    rng = random.Random(5)
    texts = ["".join(rng.choices(PIECES, k=8)) for _ in range(40)]
    ways = [
        lambda text: {"final_text": text},
        lambda text: {"tool_calls": [text]},
        lambda text: {"transcript": [{"role": "user", "content": text}]},
        lambda text: {"transcript": [{"role": "tool", "content": json.dumps({"out": text})}]},
    ]
    ledger("import", write_lines(tmp_path / "a.jsonl", [case(**ways[at % 4](text)) for at, text in enumerate(texts)]))
    assert_no_match_is_ruled_out(ledger, monkeypatch, list(some_searches(rng, texts, 500)))


def test_every_dialect(ledger, tmp_path, monkeypatch):
    folder = Path(__file__).parents[2] / "fixtures" / "transcripts"
    report = ab_report([(arm(transcript_path=file.name), arm()) for file in sorted(folder.iterdir())])
    ledger("import", write_json(tmp_path / "ab.json", report), "--transcripts", folder)
    with opened(str(ledger.db)) as db:
        views = [view_outcome(db, id_) for id_ in db.column("SELECT outcome_id FROM transcripts")]
    texts = [f"{turn.name} {turn.text}" for view in views for turn in view.turns()]
    assert_no_match_is_ruled_out(ledger, monkeypatch, list(some_searches(random.Random(6), texts, 250)))


@pytest.mark.parametrize(
    "pattern, texts",
    [
        (r"exit (code) \d+ now", [["exit code ", " now"]]),
        ("cat|dog", [["cat"], ["dog"]]),
        (r"can(not (do|\d)|t)!", [["cannot do!"], ["cannot ", "!"], ["cant!"]]),
        ("cat|.", [["cat"], []]),
        ("colou?r", [["colo", "r"]]),
        ("(?!no)x", [["x"]]),
    ],
)
def test_what_every_match_of_a_pattern_holds(pattern, texts):
    assert patterns.required_texts(re.compile(pattern)) == texts


def test_no_match_of_alternatives_is_ruled_out(ledger, tmp_path, monkeypatch):
    rng = random.Random(7)
    pieces = ["give", "Up", "kiss", " ", "7", "é", "\n", '"']
    texts = ["".join(rng.choices(pieces, k=4)) for _ in range(40)]
    cases = [case(transcript=[{"role": "user", "content": text}]) for text in texts]
    ledger("import", write_lines(tmp_path / "a.jsonl", cases))

    def part():
        return "".join(rng.choices([*pieces, ".", r"\d?"], k=rng.randint(1, 2)))

    typed = [f"{part()}({part()}|{part()})|{part()}" for _ in range(100)]
    assert_no_match_is_ruled_out(ledger, monkeypatch, [Search(pattern, regex=True) for pattern in typed])
    for pattern, text in product(typed, [*texts, "gıve", "\u212aİſs"]):
        assert bool(patterns.compiled(pattern).search(text)) == bool(regex.search(pattern, text, patterns.FLAGS))


def transcript_files():
    here = Path(__file__).parents[2]
    folders = (here / "fixtures" / "transcripts", here.parent / "shared" / "samples" / "transcripts")
    return [file for folder in folders if folder.exists() for file in sorted(folder.iterdir())]


@pytest.mark.parametrize("file", transcript_files(), ids=lambda file: file.name)
def test_no_two_words_that_a_reader_shows_side_by_side_are_ruled_out(ledger, tmp_path, file):
    report = ab_report([(arm(transcript_path=file.name), arm())])
    ledger("import", write_json(tmp_path / "ab.json", report), "--transcripts", file.parent)
    with opened(str(ledger.db)) as db:
        stored = db.execute("SELECT outcome_id, CAST(body AS BLOB) FROM transcripts WHERE NOT _split").fetchall()
        turns = [(body, turn) for id_, body in stored for turn in view_outcome(db, id_).transcript.turns]
    for body, turn in turns:
        text = re.sub(r"[\d.]+ [KM]?B]", "", text_of(turn))  # The size of a picture is no text of the producer's.
        for phrase in re.findall(r"(?a)(?=\b(\w+ \w+))", text[:100]):
            needles = Needles(patterns.literal(phrase))
            assert needles.may_hold(body) and all(word.encode() in body.lower() for word in needles.words[0]), phrase


@pytest.mark.parametrize(
    "stored, possible",
    [(b"I Give up", True), (b'["give","up"]', True), (rb"[\"give\"]", True), (b"give it up", False), (b"given", False)],
)
def test_words_that_are_only_stored_apart_rule_out_their_phrase(stored, possible):
    assert Needles(patterns.literal("give up")).may_hold(stored) == possible


@pytest.mark.parametrize("near_misses", [0, 49, 50, 51, 200])
def test_a_match_is_found_after_any_number_of_near_misses(near_misses):
    for text, miss, match in (
        ("give up", b"given ", b"GIVE up"),
        ("щ", rb"\\u0430", rb"\\u0429"),
        ("ú", b"", rb"\u00FA"),
    ):
        may_hold = Needles(patterns.literal(text)).may_hold
        assert may_hold(miss * near_misses + match) and not may_hold(miss * near_misses + b"x")
