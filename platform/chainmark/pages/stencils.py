"""Variants differ only in their numbers, so TeX is typeset once with holes where they go."""

import re
from collections.abc import Callable
from functools import lru_cache

Typesetter = Callable[[str, bool], str]

# A matrix's cell comes in braces. It is one hole, or each pattern of signs would need a stencil.
_CELL = r"(?<= \{)(?P<cell>[-(]*+\d(?:[-+\d.() ]|\\times)*+)(?=\})"
_NUMBER = r"(?<![\w.^\\])\d+(?:\.\d+)?(?![\w.])"
_VARYING = re.compile(f"{_CELL}|{_NUMBER}")
# A hole is typeset as a number that holds its own place in the source.
_HOLE, _TYPESET_HOLE = "9{:04}.09", re.compile(r"<mn>9(\d{4})\.09</mn>")


def stencilled(typeset: Typesetter, source: str, display: bool) -> str:
    """What `typeset` would give, at a fraction of the cost where it has met the same form."""
    fillings: list[str] = []

    def hole(varying: re.Match[str]) -> str:
        if cell := varying["cell"]:
            fillings.append(re.sub("</?math>", "", stencilled(typeset, cell, False)))
        else:
            fillings.append(f"<mn>{varying[0]}</mn>")
        return _HOLE.format(len(fillings) - 1)

    form = _VARYING.sub(hole, source)
    stencil = _stencil(typeset, form, display, len(fillings))
    if stencil is None:
        return typeset(source, display)
    return _TYPESET_HOLE.sub(lambda found: fillings[int(found[1])], stencil)


@lru_cache(maxsize=4096)
def _stencil(typeset: Typesetter, form: str, display: bool, holes: int) -> str | None:
    """None unless every hole came out as a plain number: one in `\\text` or in bold does not."""
    html = typeset(form, display)
    return html if sorted(map(int, _TYPESET_HOLE.findall(html))) == [*range(holes)] else None
