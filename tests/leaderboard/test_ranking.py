import random

import pytest
from builders import ab_report, arm, write_json, write_lines

from eval_ledger import Ledger, LedgerError
from eval_ledger.analysis.leaderboard import cautions as limits

RANKS = "rank rank_low rank_high"


@pytest.mark.parametrize(
    "view, ranking",
    [
        ("latest", [(1, [3], 1), (2, [2], 0.5)]),
        ("pooled", [(1, [3], 1), (2, [1, 2], 0.75)]),
        ("best", [(1, [3], 1), (1, [1], 1)]),
        ("all", [(1, [3], 1), (1, [1], 1), (3, [2], 0.5)]),
    ],
)
def test_the_views(ledger, add, cautions, view, ranking):
    for name, marks in (("a", "PP"), ("a", "PF"), ("b", "PP")):
        add(name, marks)
    rows = ledger.json("runs", "--leaderboard", view)
    assert [(row["rank"], row["run_ids"], row["pass_rate"]) for row in rows] == ranking
    assert [row.to_dict() for row in Ledger(ledger.db).leaderboard(view=view).rows] == rows
    assert cautions(view=view) == ({"best_is_luck"} if view == "best" else set())


def test_a_complete_row_has_the_figures_of_the_list_of_runs(demo):
    listed = {(row["run_id"], row["arm"]): row for row in demo.json("runs", "--strict")}
    rows = demo.json("runs", "--leaderboard", "all", "--strict")
    assert len(rows) == len(listed)
    for row in rows:
        own = listed[row["run_id"], row["arm"]]
        assert row["own_rate"] == own["pass_rate"]
        if row["cases"] == own["cases"]:
            for name, value in own.items():
                assert row[name] == (pytest.approx(value) if isinstance(value, float) else value), name


def test_rank_ranges_hold_only_what_the_cases_show(add, board):
    for name, passes in (("top", 30), ("near", 28), ("low", 10)):
        add(name, "P" * passes + "F" * (30 - passes))
    assert board(RANKS) == {"top": (1, 1, 2), "near": (2, 1, 2), "low": (3, 3, 3)}


def test_losing_hard_cases_to_infra_wins_nothing(add, board, cautions):
    add("lucky", "P" * 10 + "I" * 10)
    add("solid", "P" * 14 + "F" * 6)
    add("weak", "P" * 8 + "F" * 12)
    assert board("rank unranked lacking cases") == {
        "solid": (1, None, 0, 20),
        "weak": (2, None, 0, 20),
        "lucky": (None, "incomplete", 10, 10),
    }
    assert cautions() == {"incomplete"}
    assert board("rank pass_rate", "--strict") == {"solid": (1, 0.7), "lucky": (2, 0.5), "weak": (3, 0.4)}


def test_a_few_lost_cases_are_dropped_for_all(add, board):
    add("lucky", "P" * 16 + "FF" + "II")
    add("solid", "P" * 17 + "F" + "FF")
    assert board("rank passed scored unshared infra attempted own_rate") == {
        "solid": (1, 17, 18, 2, 0, 20, 0.85),
        "lucky": (2, 16, 18, 0, 2, 20, 16 / 18),
    }


def test_a_case_that_broke_for_all_counts_against_none(add, board, cautions):
    add("a", "PPII")
    add("b", "PFII")
    assert board("rank") == {"a": (1,), "b": (2,)} and cautions() == {"few_shared"}


def test_many_small_gaps_leave_half_the_cases(add, board):
    for at in range(8):
        add(f"a{at}", "P" * at + "I" + "P" * (9 - at))
    assert list(board("cases unranked").values()) == [(5, None)] * 5 + [(9, "incomplete")] * 3


def test_lost_trials_are_a_caution(add, cautions):
    add("a", "PI PI PP")
    add("b", "PF PF PP")
    assert cautions() == {"trials_left_out"} and cautions(strict=True) == set()


def test_a_lead_that_rests_on_lost_trials_is_a_caution(add, board, cautions):
    add("lucky", "PP " * 8 + "PI PI")
    add("solid", "PP " * 9 + "PF")
    assert board("rank") == {"lucky": (1,), "solid": (2,)} and cautions() == {"strict_differs"}
    assert board("rank", "--strict") == {"solid": (1,), "lucky": (2,)}


def test_one_task_of_91(submit, board):
    submit("whole", "P" * 40 + "F" * 51)
    for name in ("one", "another"):
        submit(name, "P" + "." * 90)
    assert board("rank lacking board") == {"whole": (1, 0, 1), "one": (None, 90, 1), "another": (None, 90, 1)}
    assert board("rank passed scored", "--strict") == {"whole": (1, 40, 91), "one": (2, 1, 91), "another": (2, 1, 91)}


def test_being_alone_makes_no_arm_complete(submit, board):
    submit("one", "P" + "." * 90)
    assert board("rank unranked lacking") == {"one": (None, "incomplete", 90)}


def test_a_larger_data_set_adds_no_losses_to_the_others(submit, board):
    for name in "abc":
        submit(name, "PPPF")
    submit("more", "PFFFPP..")
    assert board("scored", "--strict") == dict.fromkeys(("a", "b", "c", "more"), (4,))


def test_strict_counts_tasks_that_nobody_submitted(submit, board, cautions):
    submit("a", "PPF..")
    submit("b", ".PFF.")
    assert board("passed scored attempted", "--strict") == {"a": (2, 5, 5), "b": (1, 5, 5)}
    assert board("scored", "--strict", "--where", "case_id < 'acme__lib-2'") == {"a": (2,), "b": (2,)}


def test_strict_pooling_charges_each_run_for_its_own_gaps(submit, board):
    submit("a", "PPPP")
    submit("a", "P...", "r2")
    assert board("pass_rate", "pooled", "--strict")["a"] == (5 / 8,)


def test_shards_of_a_named_suite_pool_to_a_whole(add, board):
    for name, marks in (("shards", "PP.."), ("shards", "..PF"), ("whole", "PFFF")):
        add(name, marks, suite="s")
    assert board("rank pass_rate", "pooled", "--strict") == {"shards": (1, 0.75), "whole": (2, 0.25)}


def test_best_passes_over_a_short_run(add, board):
    for marks in ("PPF" * 4, "P", "PFF" * 4):
        add("a", marks)
    assert board("run_id runs", "best") == {"a": (1, 3)}


def test_suites_are_ranked_apart(add, board, ledger):
    add("a", "PPFF", suite=["x", "x", "y", "y"])
    add("b", "PFPF", suite=["x", "x", "y", "y"])
    add("a", "FF", suite="x")
    rows = ledger.json("runs", "--leaderboard")
    assert [(row["suite"], row["arm"], row["rank"], row["attempted"]) for row in rows] == [
        *(("x", "b", 1, 2), ("x", "a", 2, 2), ("y", "b", 1, 2), ("y", "a", 2, 2))
    ]
    assert board("run_id pass_rate", "best", "--suite", "x") == {"a": (1, 1), "b": (2, 0.5)}


def test_a_suite_with_no_name_is_told_by_its_cases(add, ledger, cautions):
    for name in "ab":
        add(name, "PF" * 10)
        add(name, "PP")
        add(name, "." * 19 + "PPPP")
    rows = ledger.json("runs", "--leaderboard")
    assert [(row["board"], row["cases"], row["rank"]) for row in rows[::2]] == [(1, 4, 1), (2, 2, 1), (3, 20, 1)]
    assert cautions() == {"case_sets_differ"}


def test_one_arm_that_ran_more_does_not_unseat_the_others(add, board):
    for name in "abc":
        add(name, "PF" * 5, suite="s")
    add("more", "P" * 20, suite="s")
    assert board("rank cases") == {"more": (1, 10), "a": (2, 10), "b": (2, 10), "c": (2, 10)}


def test_the_scope(add, board, ledger):
    add("a", "PPFF", hard=[0, 0, 1, 1])
    add("b", "FFPF", hard=[0, 0, 1, 1])
    for strict in ([], ["--strict"]):
        assert board("rank cases", "--where", "hard", *strict) == {"b": (1, 2), "a": (2, 2)}
    assert board("rank", "--arm", "b") == {"b": (1,)}
    assert board("rank", "--where", "hard = 7") == {}
    with pytest.raises(LedgerError):
        Ledger(ledger.db).leaderboard(view="worst")


def test_graded_arms_rank_by_their_mean_score(add, board):
    add("high", [0.9] * 12)
    add("low", [1.0] * 2 + [0.2] * 10)
    assert board(f"{RANKS} mean_score") == {
        "high": (1, 1, 1, pytest.approx(0.9)),
        "low": (2, 2, 2, pytest.approx(1 / 3)),
    }


def test_another_question_is_another_case(add, board, cautions):
    asked = [f"q{at}" for at in range(10)]
    add("a", "P" * 9 + "F", question=asked)
    add("b", "P" * 10, question=[*asked[:9], "an easier one"])
    add("unstated", "F" * 10)
    assert board("rank cases") == {"a": (1, 9), "b": (1, 9), "unstated": (3, 9)}
    assert board("cases", "--strict") == {"a": (9,), "b": (9,), "unstated": (9,)}
    assert "questions_differ" in cautions()


def test_where_ids_are_positions_the_question_pairs(add, board, cautions):
    add("a", "PPF", case_id=[0, 1, 2], question=list("xyz"))
    add("b", "FFP", case_id=[0, 1, 2], question=list("zyx"))
    assert board("rank cases") == {"a": (1, 3), "b": (2, 3)} and cautions() == set()
    add("a", "FFF", case_id=[0, 1, 2], question=list("uvw"))
    assert cautions() == {"case_sets_differ"}


def test_bare_numbers_are_a_caution(add, cautions):
    for name in "ab":
        add(name, "PF", case_id=[0, 1])
    assert cautions() == {"bare_ids"}


def test_cached_answers_are_no_trials(ledger, tmp_path, board):
    for day, (name, cached) in enumerate({"first": [False, True], "second": [True, True], "third": [False]}.items(), 1):
        rows = [
            {"provider": {"id": "m"}, "prompt": {"raw": "p"}, "vars": {"q": "x"}, "testIdx": at, "promptIdx": 0}
            | {"success": name != "third", "score": 1, "response": {"cached": hit}, "id": f"{name}{at}"}
            for at, hit in enumerate(cached)
        ]
        when = f"2026-07-0{day}T00:00:00Z"
        document = {"evalId": name, "results": {"version": 3, "timestamp": when, "results": rows, "stats": {}}}
        ledger("import", write_json(tmp_path / f"{name}.json", document))
    assert board("attempted scored pass_rate", "pooled") == {"m": (5, 2, 0.5)}


def test_cost_and_the_frontier(add, board, cautions):
    add("cheap", "PF PF", cost=0.1)
    add("good", "PP", cost=[1, 3])
    add("wasteful", "FF", cost=5)
    add("unknown", "PP")
    add("half-known", "PP", cost=[0.01, None])
    assert board("cost_per_case frontier") == {
        "cheap": (0.1, True),
        "good": (2, True),
        "wasteful": (5, False),
        "unknown": (None, None),
        "half-known": (None, None),
    }
    assert cautions() == {"cost_unknown"}


def test_a_few_unknown_costs_are_said(add, board, cautions):
    add("a", "P" * 40, cost=[None] + [2] * 39)
    assert board("cost_per_case") == {"a": (2,)} and cautions() == {"cost_partly_known"}


@pytest.mark.parametrize(
    "arms, ranks",
    [
        (["P", "F"], [(1, 1, 2), (2, 1, 2)]),
        (["PF"], [(1, 1, 1)]),
        (["PF", "FP", "PF"], [(1, 1, 3)] * 3),
        (["PP..", "..PF"], [(None, None, None)] * 2),
        (["PPII", "IIPF"], [(None, None, None)] * 2),
        (["II", "IU"], [(None, None, None)] * 2),
    ],
    ids=["one case", "one arm", "all ties", "no shared cases", "none scored by both", "nothing scored"],
)
def test_too_little_to_rank(ledger, add, board, arms, ranks):
    for at, marks in enumerate(arms):
        add(f"a{at}", marks, suite="s", cost=1)
    assert list(board(RANKS).values()) == ranks
    assert "a0" in ledger("runs", "--leaderboard").out


def test_300_arms(ledger, tmp_path, monkeypatch, cautions):
    chance = random.Random(1)
    rows = [{"case_id": f"c{c}", "arm": f"a{a}", "passed": chance.random() < 0.5} for a in range(300) for c in range(9)]
    ledger("import", write_lines(tmp_path / "many.jsonl", rows))
    tested = ledger.json("runs", "--leaderboard")
    assert [(row["rank_low"], row["rank_high"]) for row in tested] == [(1, 300)] * 300
    monkeypatch.setattr(limits, "MOST_TESTED", 299)
    assert ledger.json("runs", "--leaderboard") == [row | {"rank_low": None, "rank_high": None} for row in tested]
    assert cautions() == {"untested"}


def test_two_arms_are_apart_when_compare_says_so(ledger, add):
    chance, verdicts = random.Random(2), set()
    for suite in range(12):
        for name, rate in (("a", 0.35), ("b", 0.65)):
            trials = ("".join(chance.choices("PF", (rate, 1 - rate), k=chance.randint(1, 3))) for _ in range(20))
            add(name, " ".join(trials), suite=f"s{suite:02}")
        first, _ = Ledger(ledger.db).leaderboard(suite=f"s{suite:02}").rows
        verdicts.add(apart := ledger.json("compare", "latest~1", "latest")["p_value"] < 0.05)
        assert apart == (first.rank_high == 1)
    assert verdicts == {True, False}


def test_calls_and_unscored_arms_have_no_rank(demo, ledger, tmp_path, board):
    assert {row["unranked"] for row in demo.json("runs", "--leaderboard") if row["kind"] == "rlm"} == {
        "no_shared_cases"
    }
    ledger("import", write_json(tmp_path / "ab.json", ab_report([(arm(), arm(False, infra_failed=True))])))
    assert board("rank unranked") == {"native": (1, None), "codex": (None, "nothing_scored")}


def test_a_caution_ends_in_a_full_stop_or_an_ellipsis(ledger, tmp_path):
    for count, ending in ((3, "a2 (run 1).\n"), (4, "a2 (run 2), …\n")):
        rows = [{"case_id": "c", "arm": f"a{a}", "passed": False, "infra": True} for a in range(count)]
        ledger("import", write_lines(tmp_path / f"{count}.jsonl", rows), "--map", "infra=infra")
        assert ending in ledger("runs", "--leaderboard").out
