"""Finding, among many sets of cases, those that are much like another set.

Where thousands of runs each sample a suite, nearly every two share a case. So the sets that hold a common case are the
bits of one integer, and one operation on it counts for all of them.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from functools import reduce
from itertools import chain
from operator import and_, or_, xor

_FEW_HOLDERS = 24
"""Up to this many, counting a list of them is quicker."""


class Overlaps:
    def __init__(self) -> None:
        self._listed = defaultdict[Hashable, list[int]](list)
        self._as_bits: dict[Hashable, int] = {}
        """A case's holders are in one of the two."""
        self._sizes, self._of_size = Counter[int](), dict[int, int]()

    def add(self, number: int, cases: Iterable[Hashable]) -> None:
        """Put cases into the set of this number."""
        size, bit = self._sizes[number], 1 << number
        if others := self._of_size.pop(size, 0) & ~bit:
            self._of_size[size] = others
        for case in cases:
            if case in self._as_bits:
                size += not self._as_bits[case] & bit
                self._as_bits[case] |= bit
            elif number not in (holders := self._listed[case]):
                size += 1
                holders.append(number)
                if len(holders) > _FEW_HOLDERS:
                    self._as_bits[case] = _bits(self._listed.pop(case))
        self._sizes[number], self._of_size[size] = size, self._of_size.get(size, 0) | bit

    def like(self, cases: Collection[Hashable]) -> dict[int, int]:
        """By number, how many cases each set shares with these, if that is at least half of the smaller of the two."""
        if not self._as_bits or self._as_bits.keys().isdisjoint(cases):
            shared = Counter(chain.from_iterable(filter(None, map(self._listed.get, cases)))).items()
            return {number: n for number, n in shared if 2 * n >= len(cases) or 2 * n >= self._sizes[number]}
        found: dict[int, int] = {}
        sizes, small = sorted(self._of_size, reverse=True), 0
        for n, sets in sorted(_counted([self._as_bits.get(one) or _bits(self._listed.get(one, ())) for one in cases])):
            while sizes and 2 * n >= sizes[-1]:
                small |= self._of_size[sizes.pop()]
            found |= dict.fromkeys(_numbers(sets if 2 * n >= len(cases) else sets & small), n)
        return found


def _counted(terms: list[int]) -> list[tuple[int, int]]:
    """Each count but 0, with the bits that are set in so many of the terms."""
    groups, weight = [(0, reduce(or_, terms))], 1
    while terms:  # One binary digit of every count at a time.
        digit, terms = _added(terms)
        halves = [((count, bits & ~digit), (count + weight, bits & digit)) for count, bits in groups]
        groups, weight = [half for pair in halves for half in pair if half[1]], 2 * weight
    return groups


def _added(terms: list[int]) -> tuple[int, list[int]]:
    """Adds each bit apart from the others. Returns the sum's lowest digit, and the carries."""
    carries: list[int] = []
    while len(terms) > 1:
        first, second, odd = terms[:-1:2], terms[1::2], terms[len(terms) // 2 * 2 :]
        carries += filter(None, map(and_, first, second))
        terms = [*map(xor, first, second), *odd]
    return sum(terms), carries


def _bits(numbers: Iterable[int]) -> int:
    return sum([1 << number for number in numbers])


def _numbers(bits: int) -> Iterator[int]:
    while bits:
        yield (top := bits.bit_length() - 1)
        bits ^= 1 << top
