import json
import math
import subprocess
import sys

import pytest

from eval_ledger import exact_json


@pytest.mark.parametrize("number", [2**64, -(2**63) - 1, 10**30, -(10**1000)], ids=range(4))
def test_a_long_integer_is_exact_wherever_it_lies(number):
    for padding in range(12):
        assert exact_json.loads(b" " * padding + b"[%d]" % number) == [number]


@pytest.mark.parametrize(
    "text", ["[NaN,Infinity,-Infinity]", '"\\ud800"', "[1,1.0,true,-0.0]", '{"a":[18446744073709551616]}']
)
def test_what_is_read_is_written_again(text):
    assert exact_json.dumps(exact_json.loads(text.encode())).decode() == text


def test_a_number_too_large_for_a_float_is_not_written_as_null():
    assert json.loads(exact_json.dumps(exact_json.loads(b"[1e999]"))) == [math.inf]


def test_strict_json_has_the_exact_beside_it_only_where_needed():
    assert exact_json.strict([1]) == (b"[1]", None)
    assert exact_json.strict(exact_json.loads(b'[NaN,"\\ud800"]')) == ('[null,"\ufffd"]'.encode(), b'[NaN,"\\ud800"]')


def test_a_digest_ignores_the_order_of_keys_but_not_types():
    assert exact_json.digest({"a": 1, "b": 2}) == exact_json.digest({"b": 2, "a": 1})
    assert len({exact_json.digest(value) for value in (1, 1.0, True, "1", [1])}) == 5


HOST = """
import sys
from eval_ledger import Ledger
sys.set_int_max_str_digits(700)
ledger = Ledger(sys.argv[1])
assert ledger.import_paths(sys.argv[2]).ok
assert [row["n"] for row in ledger.export(1)] == [{"b": [-10**5000], "a": 1}]
assert sys.get_int_max_str_digits() == 700
"""


def test_the_hosts_limit_on_digits_is_neither_changed_nor_in_the_way(ledger, tmp_path):
    line = '{"id":"a","passed":true,"n":{"b":[-1%s],"a":1}}\n' % ("0" * 5000)
    (path := tmp_path / "long.jsonl").write_text(line)
    subprocess.run([sys.executable, "-c", HOST, ledger.db, path], check=True)
    assert ledger.process("export", 1).out == line
    assert "0" * 5000 in ledger.process("show", 1, "a", "--full").out
    check = "import sys, eval_ledger; eval_ledger.Ledger; print(sys.get_int_max_str_digits())"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "4300\n"


@pytest.mark.parametrize("before", range(64 * 1024 - 22, 64 * 1024 + 2))
def test_a_long_integer_is_exact_across_the_end_of_a_block(before):
    assert exact_json.loads(b" " * before + b"-9999999999999999999") == -9999999999999999999
