"""A numeric answer beside its key: which entries are right, and which slips explain the rest."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from exercises import Blank
from exercises.rounding import Array, Precision, to_significant
from grader.diagnosis import Finding
from grader.marks import Mark
from grader.reading import orient


class Answer(NamedTuple):
    blank: Blank
    typed: Array
    array: Array | None  # in the blank's shape; None if it cannot be put that way
    entries: list[float]
    in_band: list[bool]

    @classmethod
    def of(cls, blank: Blank, typed: Array) -> "Answer":
        array = orient(typed, blank.shape or (1, 1))
        if array is None:
            return cls(blank, typed, None, [], [False])
        entries = array.ravel().tolist()
        return cls(blank, typed, array, entries, within(entries, blank.key, blank.band))

    @property
    def right(self) -> bool:
        return all(self.in_band)


def within(entries: Sequence[float], values: Sequence[float], bands: Sequence[float]) -> list[bool]:
    return [abs(e - value) <= band for e, value, band in zip(entries, values, bands, strict=True)]


def unshown_digits(entry: float, precision: Precision) -> float:
    """How much the digits after the last one typed may have been worth."""
    kept: float = precision.unit(entry) / 2
    if entry and to_significant(entry, 3) == entry:
        return max(kept, 0.5 * 10.0 ** (math.floor(math.log10(abs(entry))) - 2))
    return kept


def is_rounding_of(entry: float, value: float) -> bool:
    """Whether the entry is the value rounded short, to two significant digits at least."""
    if not entry or not abs(entry - value) <= abs(value) / 20:
        return False
    digits = next(n for n in range(2, 18) if to_significant(entry, n) == entry)
    unit = 10.0 ** (math.floor(math.log10(abs(value))) + 1 - digits)
    return abs(entry - value) <= unit * 0.500001


def slips(wrong: Sequence[tuple[float, float, float]], precision: Precision) -> Iterator[str]:
    """The slips that turn each (entry, value it should have, that value's drift) into the entry."""

    def scaled(entry: float, value: float, drift: float, factor: float) -> bool:
        unshown = unshown_digits(entry, precision) / abs(factor)
        if factor != -1:  # a power of ten is only evidence if the digits themselves are there
            drift, unshown = min(drift, abs(value) / 50), min(unshown, abs(value) / 20)
        short = round(value, precision.digits)
        return bool(entry and value) and (
            abs(entry / factor - value) <= drift + unshown or math.isclose(entry / factor, short)
        )

    if all(scaled(*each, -1) for each in wrong):
        yield "sign-slip"
    if all(any(scaled(*each, 10.0**n) for n in (-3, -2, -1, 1, 2, 3)) for each in wrong):
        yield "decimal-slip"


def partly_right(answer: Answer, accepted: Sequence[bool], message: str) -> Mark:
    """`incorrect`, with the share of accepted entries and the places of the others."""
    wrong = [at for at, right in enumerate(accepted) if not right]
    key, (_, columns) = answer.blank.key, answer.blank.shape or (1, 1)
    worst = max(wrong, key=lambda at: abs(answer.entries[at] - key[at]))
    ratio = answer.entries[worst] / key[worst] if key[worst] else math.inf
    return Mark(
        "incorrect",
        credit=1 - len(wrong) / len(accepted),
        message=message,
        wrong_entries=tuple(divmod(at, columns) for at in wrong),
        ratio=to_significant(ratio, 6) if math.isfinite(ratio) else None,
    )


def mark_against_key(answer: Answer, precision: Precision) -> Finding:
    """For a blank that is no step of the chain, and so has nothing to follow."""
    if answer.array is None:
        return Finding(Mark("incorrect"), ("wrong-shape",))
    rows = zip(answer.entries, answer.blank.key, answer.in_band, strict=True)
    wrong = [(entry, value, 0.0) for entry, value, right in rows if not right]
    mark = partly_right(answer, answer.in_band, "Not right yet.")
    return Finding(mark, tuple(slips(wrong, precision)))
