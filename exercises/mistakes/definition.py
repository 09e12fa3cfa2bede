"""What a mistake is: an explanation, and wrong rules that stand in for right ones."""

from collections.abc import Callable
from dataclasses import dataclass

from exercises.rounding import Value
from exercises.rules import Place, anywhere
from exercises.skills import skill_of


@dataclass(frozen=True, slots=True)
class Wrong:
    """A wrong rule, and the names of the right ones that it replaces, separated by spaces."""

    replaces: str
    compute: Callable[..., Value]
    when: Callable[[Place], bool] = anywhere


@dataclass(frozen=True, slots=True)
class Mistake:
    """`explanation` is plain text. It avoids the right formula, which may be the question."""

    id: str
    stage: str
    title: str
    explanation: str
    right_tex: str
    wrong_tex: str
    rules: tuple[Wrong, ...] = ()

    @property
    def skill(self) -> str:
        return "shapes" if self.id == "wrong-shape" else skill_of(self.stage)
