import csv
import io
import random

import pytest

from eval_ledger.output.rows.separated import separated

VALUES = [None, "", "a", " a ", 'say "hi"', "a,b", "a\tb", "a\nb", "a\rb", "=1", "é"]
VALUES += ["null", "1", "[1]", 0, -7, 2**62, 0.1, -0.0, 1e-4, 1.5e-5, 1e-9, 1e15, 1e16, 1e22, 1e999]


@pytest.mark.parametrize("delimiter", ",\t")
def test_rows_are_written_as_the_csv_module_writes_them(delimiter):
    dice = random.Random(3)
    for _ in range(300):
        pools = [dice.sample(VALUES, dice.randint(1, 3)) for _ in range(dice.randint(1, 3))]
        names, *rows = [dice.sample(VALUES[1:10], len(pools)), *([*map(dice.choice, pools)] for _ in range(4))]
        lines = []
        for row in (names, *rows):
            csv.writer(line := io.StringIO(), delimiter=delimiter).writerow(row)
            lines.append(line.getvalue() if delimiter == "," else line.getvalue()[:-2] + "\n")
        assert b"".join(separated(names, [rows[:1], rows[1:]], delimiter, None)).decode() == "".join(lines)
