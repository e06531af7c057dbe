"""A long transcript is parsed entry by entry, which must give what parsing it whole does."""

import json

import pytest
from builders import case, write_lines

from eval_ledger import Ledger
from eval_ledger.store import reading

SAID = {"role": "user", "content": 'a\0b "c" \\u00e9 é 😀', "": [2**70, -0.0, 0.1 + 0.2, 1e22, None, {}]}


@pytest.mark.parametrize("last", [SAID, "a\0line", 2**70, [SAID], {"cost": float("inf")}, {"half": "\ud83d"}])
def test_a_long_transcript_is_exported_exactly(ledger, tmp_path, monkeypatch, last):
    monkeypatch.setattr(reading, "_LONG_TRANSCRIPT", 10)
    record = case(transcript=[SAID, SAID, last])
    ledger("import", write_lines(tmp_path / "run.jsonl", [record]))
    assert json.dumps(list(Ledger(ledger.db).export(1))) == json.dumps([record])
