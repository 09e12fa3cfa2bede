"""What the grader hands back: a mark for each blank, and a sheet of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

Verdict = Literal["correct", "follows", "incorrect", "unreadable", "empty"]


@dataclass(frozen=True, slots=True)
class Mark:
    """One blank's mark. `message` is plain text and never holds the key."""

    verdict: Verdict
    credit: float = 0.0
    message: str = ""
    mistake: str | None = None
    # (row, column) from 0, in the blank's own shape.
    wrong_entries: tuple[tuple[int, int], ...] = ()
    # Typed value over key at the worst entry, to group unexplained answers. For staff only.
    ratio: float | None = None

    def to_dict(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "credit": self.credit,
            "message": self.message,
            "mistake": self.mistake,
            "wrong_entries": [list(entry) for entry in self.wrong_entries],
            "ratio": self.ratio,
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        entries = tuple((row, column) for row, column in stored["wrong_entries"])
        return cls(**{**stored, "wrong_entries": entries})


CORRECT = Mark("correct", credit=1.0)


@dataclass(frozen=True, slots=True)
class MarkedSheet:
    """A mark for every blank, in the problem's order."""

    marks: Mapping[str, Mark]

    @property
    def score(self) -> float:
        return sum(mark.credit for mark in self.marks.values()) / len(self.marks)

    @property
    def solved(self) -> bool:
        return all(mark.verdict == "correct" for mark in self.marks.values())

    @property
    def readable(self) -> bool:
        return all(mark.verdict != "unreadable" for mark in self.marks.values())

    def to_dict(self) -> dict[str, Any]:
        marks = {blank: mark.to_dict() for blank, mark in self.marks.items()}
        return {"score": self.score, "solved": self.solved, "marks": marks}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        return cls({blank: Mark.from_dict(mark) for blank, mark in stored["marks"].items()})
