import random

import regex

from eval_ledger.analysis.search import patterns

PIECES = [
    "ab",
    "B",
    "k",
    "é",
    " ",
    "(a|bk)",
    "(|s)",
    "a*",
    ".",
    r"\b",
    "^",
    "(?<=a)",
    "(?<!^ab)",
    "(?-i:A)",
    "|",
    "(?=b)",
]


def test_the_quick_look_changes_no_match():
    dice, found = random.Random(5), 0
    for _ in range(600):
        source = "".join(dice.choices(PIECES, k=dice.randint(1, 4)))
        ours, plain = patterns.compiled(source), regex.compile(source, patterns.FLAGS)
        for _ in range(10):
            text = "".join(dice.choices(["ab", "AB", "a", "k", "\u212a", "É", "İ", "s", " ", "\n"], k=8))
            match, expected = ours.search(text), plain.search(text)
            assert (match and match.span()) == (expected and expected.span()), (source, text)
            found += bool(match and match.start())
    assert found > 1000
