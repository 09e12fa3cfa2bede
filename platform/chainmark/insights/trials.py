"""A trial is all of one student's attempts at one variant, boiled down to a fixed-size record."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

import exercises

Column: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[np.bool_]
Packed: TypeAlias = bytes | memoryview

NONE = -1
# How many different undiagnosed answers a trial keeps.
ODDITIES = 3


class Catalogue:
    """Numbers some ids, and stores a set of them as a row of bits."""

    def __init__(self, ids: Iterable[str]) -> None:
        self.ids = tuple(ids)
        self.index = {id_: at for at, id_ in enumerate(self.ids)}
        self.width = -(-len(self.ids) // 8)

    def pack(self, ids: Iterable[str]) -> list[int]:
        bits = sum(1 << self.index[id_] for id_ in set(ids) if id_ in self.index)
        return list(bits.to_bytes(self.width, "little"))

    def unpack(self, bits: Column) -> Column:
        """A column of 0 and 1 for each id."""
        return np.unpackbits(bits, axis=-1, count=len(self.ids), bitorder="little")

    def has(self, bits: Column, id_: str) -> Mask:
        byte, bit = divmod(self.index[id_], 8)
        found: Mask = bits[:, byte] & (1 << bit) != 0
        return found

    def among(self, bits: Column) -> list[str]:
        """The ids in any of these rows."""
        return [self.ids[at] for at in np.flatnonzero(self.unpack(np.bitwise_or.reduce(bits)))]


MISTAKES = Catalogue(exercises.MISTAKES)
SKILLS = Catalogue(exercises.SKILLS)
STAGES = Catalogue(exercises.STAGES)
SCENARIOS = Catalogue(exercises.scenarios())

TRIAL = np.dtype(
    [
        ("variant", "<i8"),
        ("item", "<i8"),  # NONE in practice
        ("scenario", "<i2"),  # NONE for an instructor's own
        # When the first sheet, the last, and the last with a named mistake were received.
        ("began", "<f8"),
        ("ended", "<f8"),
        ("erred", "<f8"),
        ("seconds", "<f4"),  # from opening to the last sheet
        ("attempts", "<u2"),
        ("solved", "?"),
        ("detects", "u1", (MISTAKES.width,)),
        ("made", "u1", (MISTAKES.width,)),
        ("odd_stage", "i1", (ODDITIES,)),
        ("odd_ratio", "<f4", (ODDITIES,)),
        # The rest describe the first sheet alone.
        ("first_try", "?"),
        ("hinted", "?"),
        ("stages", "u1", (STAGES.width,)),
        ("broke", "i1"),
        ("skills", "u1", (SKILLS.width,)),
        ("missed", "u1", (SKILLS.width,)),
    ]
)
# A release that changes any of these numberings has the ledgers rebuilt.
LAYOUT = hashlib.blake2b(
    repr((TRIAL.descr, MISTAKES.ids, SKILLS.ids, STAGES.ids, SCENARIOS.ids)).encode(), digest_size=8
).hexdigest()


def unpacked(packed: Packed) -> Column:
    return np.frombuffer(packed, TRIAL)


@dataclass(frozen=True)
class Trials:
    """Trials by column: those of TRIAL, `student` (a place in a list of students) and any added."""

    records: Column
    added: dict[str, Column]
    students: int
    rows: Column
    _columns: dict[str, Column] = field(default_factory=dict)

    @classmethod
    def of(cls, ledgers: Sequence[tuple[int, Packed]], students: int) -> Self:
        """From pairs of a student's place and their packed trials."""
        records = unpacked(b"".join(packed for _, packed in ledgers))
        places = np.array([place for place, _ in ledgers], dtype=np.int64)
        owners = np.repeat(places, [len(packed) // TRIAL.itemsize for _, packed in ledgers])
        return cls(records, {"student": owners}, students, np.arange(len(records)))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str) -> Column:
        if name not in self._columns:
            whole = self.added[name] if name in self.added else self.records[name]
            self._columns[name] = whole.take(self.rows, axis=0)
        return self._columns[name]

    def where(self, chosen: Column) -> Self:
        """By a mask, or by row numbers in the order wanted."""
        return type(self)(self.records, self.added, self.students, self.rows[chosen])

    def students_with(self, chosen: Column | slice = slice(None)) -> Mask:
        """For each student, whether any of the chosen trials is theirs."""
        return np.bincount(self["student"][chosen], minlength=self.students) > 0


def grouped(keys: Column) -> tuple[Column, Column, Column]:
    """The distinct keys, the rows in the keys' order, and where each key's rows start in that."""
    order = np.argsort(keys, kind="stable")
    ordered = keys[order]
    starts = np.flatnonzero(np.diff(ordered, prepend=ordered[:1] - 1))
    return ordered[starts], order, starts


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None
