import random
from collections import defaultdict

from eval_ledger.analysis.runs import overlaps


def test_it_finds_what_holding_each_set_against_each_finds(monkeypatch):
    monkeypatch.setattr(overlaps, "_FEW_HOLDERS", 4)
    dice, found = random.Random(4), 0
    for _ in range(60):
        index, sets, pool = overlaps.Overlaps(), defaultdict(set), range(dice.choice([4, 20, 90]))
        for _ in range(40):
            cases = set(dice.sample(pool, dice.randint(0, dice.choice([3, len(pool) // 2, len(pool)]))))
            shared = {number: len(cases & other) for number, other in sets.items()}
            expected = {at: n for at, n in shared.items() if n and 2 * n >= min(len(cases), len(sets[at]))}
            assert index.like(cases) == expected
            found += 0 < len(expected) < sum(map(bool, shared.values()))
            index.add(number := dice.randrange(70), cases)
            sets[number] |= cases
    assert found > 300
