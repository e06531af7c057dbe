from random import Random

import pytest
import simulate_changes
from scipy import stats
from simulate_changes import World

from eval_ledger.stats.history.grid import Row, track_of
from eval_ledger.stats.history.health import fisher
from eval_ledger.stats.history.track import student_beyond


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 7, 32, 501])
def test_students_tail_agrees_with_scipy(freedom):
    for t in (0, 0.5, 2, 4.5, 6):
        assert student_beyond(t, freedom) == pytest.approx(2 * stats.t.sf(t, freedom), rel=1e-4)


def test_fisher_agrees_with_scipy():
    assert fisher((9, 10), (4, 15)) == pytest.approx(stats.fisher_exact([[9, 1], [4, 11]], "greater").pvalue)


@pytest.mark.parametrize("seed", range(10))
def test_levels_are_recovered_whichever_cases_each_run_has(seed):
    random = Random(seed)
    ease, levels, rows = [random.random() for _ in range(30)], [random.random() for _ in range(12)], []
    for level in levels:
        cases, absent = random.sample(range(30), 20), random.sample(range(20), 3)
        rows.append(Row(cases, [0 if at in absent else level + ease[c] for at, c in enumerate(cases)], absent))
    values = track_of(rows, counted=False).values
    assert [value - values[0] for value in values] == pytest.approx([level - levels[0] for level in levels], abs=1e-3)


def test_a_small_simulation_stays_quiet_and_finds_drops():
    assert simulate_changes.false_alarms(Random(1), World(runs=20, cases=30, night=0.03), 40) <= 0.1
    found, placed = simulate_changes.power(Random(1), World(), 0.1, 1, 60)
    assert found >= 0.95 and placed >= 0.8


def test_cases_that_only_one_run_scored_move_no_level():
    usual, with_more = ["a", "b", "c", "d"], ["x", "a", "y", "b", "c", "d"]
    rows = [
        Row(usual, [1, 1, 1, 0]),
        Row(with_more, [1, 1, 0, 0, 0, 0], [2]),
        Row(with_more, [0, 1, 0, 0, 1, 0], [0, 3]),
    ]
    first, second, third = track_of(rows).values
    assert [second - first, third - first] == pytest.approx([-1 / 2, -1 / 12], abs=1e-4)  # By least squares.
    assert track_of([Row(["a"], [1]), Row(["b"], [0])]).values == [0, 0]
