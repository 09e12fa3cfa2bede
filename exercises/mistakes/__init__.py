"""The catalogue of mistakes. Where two at one step give the same value, the earlier is named."""

from exercises.mistakes import backward, forward, gates, gradients, losses, slips
from exercises.mistakes.definition import Mistake

MISTAKES: dict[str, Mistake] = {
    mistake.id: mistake
    for group in (forward, losses, gates, backward, gradients, slips)
    for mistake in group.MISTAKES
}

__all__ = ["MISTAKES", "Mistake"]
