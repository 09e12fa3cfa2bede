"""Labels and shown working: in “δ = 0.2 × 0.3 = 0.06” the last side is the answer."""

import re
from collections.abc import Callable
from typing import TypeVar

from grader.reading.errors import MAX_DEPTH, Unreadable, quoted
from grader.reading.tokens import HEDGE, ONE_ANSWER

Reading = TypeVar("Reading")

_MAX_SIDES = 8
_SIGN = re.compile("[=:~∈]|<-|->")
_EQUALS = re.compile(r"(?<![<>!])(?::=|=>|~=|=~|==?|->|~|∈)|(?<=[\w)\]]) ?<-(?= |[\w(\[])")
_COLON_LABEL = re.compile(r"[^\W\d][^=:\n]{0,60}:(?!=)|[∂∇][^=:\n]{0,60}:(?!=)")
_LETTER = re.compile(r"[^\W\d_]|[∂∇]")
_NUMBER = re.compile(r"[0-9.]+(?:[eE][-+]?[0-9]*)?[ xX]*")
_INNERMOST = re.compile(r"\([^()\[\]{}]*\)|\[[^()\[\]{}]*\]|\{[^()\[\]{}]*\}")
# In “0.3, x = 2” and “a where a = σ(z)” the last side is an aside, and not the answer.
_NOT_IN_A_LABEL = re.compile(
    r"[()\[\]{},;\n?<>!]|[0-9]\.[0-9]+ +[^\W\dxX]|^[-+0-9.]++ [^\W\d]\w*$"
    r"|\b(?:where|when|with|if|for|at|given|since|because|using)\b"
)


def read_last_side(
    text: str,
    read: Callable[[str], Reading],
    same: Callable[[Reading, Reading], bool],
    is_label: Callable[[str], object] = lambda side: False,
) -> Reading:
    """Read the last side. Any other must be the `same`, a label, or working in symbols."""
    if not _SIGN.search(text):
        return read(text)
    if HEDGE.search(text):
        raise Unreadable(ONE_ANSWER)
    if label := _COLON_LABEL.match(text):
        text = label[0][:-1] + "=" + text[label.end() :].lstrip("=≈ ")
    *earlier, last = (side.strip() for side in _EQUALS.split(text))
    if not all(earlier[1:]):
        raise Unreadable("Something is missing between two “=” signs.")
    if not last:
        raise Unreadable("Nothing follows the “=”. Type the answer after it.")
    if len(earlier) >= _MAX_SIDES:
        raise Unreadable("That is a lot of working. Type just the last step or the answer.")
    if not earlier or not earlier[0] or (is_label(earlier[0]) and _is_symbolic(earlier[0])):
        earlier = earlier[1:]
    steps = []
    for side in earlier:
        try:
            steps.append((side, read(side)))
        except Unreadable as problem:
            if not _is_symbolic(side):
                raise Unreadable(f"Before the “=”: {problem}") from None
    answer = read(last)
    for side, working in steps:
        if not same(working, answer):
            raise Unreadable(
                f"{quoted(side)} and {quoted(last)} are not equal. Keep only the one you mean."
            )
    return answer


def _is_symbolic(side: str) -> bool:
    """One well-bracketed thing with a letter in it, such as ∂L/∂w or (a − y)·f′(z)."""
    if not _LETTER.search(_NUMBER.sub("", side)):
        return False
    for _ in range(MAX_DEPTH):
        side, removed = _INNERMOST.subn("", side)
        if not removed:
            break
    return not _NOT_IN_A_LABEL.search(side)
