"""How steps are named for students: in TeX, in words, and in their equations."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TypeAlias

from exercises.chain import Chain, Step
from exercises.network import StepName, step_name

Entry: TypeAlias = tuple[int, int] | None

_TEX = {"delta": r"\delta", "eta": r"\eta", "decay": r"\lambda", "epsilon": r"\varepsilon"}
_PLAIN = {"delta": "δ", "eta": "η", "decay": "λ", "epsilon": "ε"}
_LETTERS = {"loss": "L", "penalty": "P", "slope": "s"}
_SLOPE_OF = {"da": "a", "dW": "W", "db": "b"}
_SIGNS = {"plus": "+", "minus": "-"}
_TITLES = {
    "z": "Weighted input",
    "a": "Activation",
    "loss": "Loss",
    "penalty": "Penalty",
    "da": "Slope of the loss at the activation",
    "gate": "Gate",
    "delta": "Error signal",
    "dW": "Weight gradient",
    "db": "Bias gradient",
    "W": "Weights",
    "b": "Bias",
    "slope": "Measured slope",
}
_QUALIFIERS = {
    "new": "after the update",
    "sum": "summed over the batch",
    "data": "without the penalty",
    "plus": "with the weight nudged up",
    "minus": "with the weight nudged down",
}


def symbol(chain: Chain, step_id: str, entry: Entry = None) -> str:
    name = step_name(step_id)
    index = "".join(map(str, _counted(chain, step_id, entry)))
    if name.kind in _SLOPE_OF:
        loss = _letter(chain, StepName("loss", 0, name.part, name.case))
        variable = _letter(chain, StepName(_SLOPE_OF[name.kind], name.layer), index)
        return rf"\frac{{\partial {loss}}}{{\partial {variable}}}"
    if name.kind == "gate":
        return f"f'({_letter(chain, name._replace(kind='z'), index)})"
    return _letter(chain, name, index)


def _counted(chain: Chain, step_id: str, entry: Entry) -> list[int]:
    """An entry's place as students count it: from 1, and by row alone in a column."""
    if entry is None:
        return []
    return [entry[0] + 1] if chain.shape(step_id)[1] == 1 else [entry[0] + 1, entry[1] + 1]


def _letter(chain: Chain, name: StepName, index: str = "") -> str:
    letter = _TEX.get(name.kind) or _LETTERS.get(name.kind, name.kind)
    if name.kind == "W" and chain.sizes.of(name) == (1, 1):
        letter = "w"
    notes = [_SIGNS.get(note, rf"\text{{{note}}}") for note in (name.part, name.case) if note]
    below = f"_{{{','.join(filter(None, (index, *notes)))}}}" if index or notes else ""
    above = f"^{{({name.layer})}}" if name.layer and chain.network.depth > 1 else ""
    return letter + below + above


def spoken(chain: Chain, step_id: str, entry: Entry = None) -> str:
    """The symbol in plain text."""
    name = step_name(step_id)
    layer = name.layer if name.layer and chain.network.depth > 1 else ""
    if name.kind in _SLOPE_OF:
        text = f"∂L/∂{_SLOPE_OF[name.kind]}{layer}"
    elif name.kind == "gate":
        text = f"f′(z{layer})"
    else:
        text = f"{_PLAIN.get(name.kind) or _LETTERS.get(name.kind, name.kind)}{layer}"
    text += str(_counted(chain, step_id, entry)) if entry else ""
    return " ".join(filter(None, (text, name.part, name.case)))


def listed(chain: Chain, step_ids: Sequence[str]) -> str:
    """Steps inside a sentence: “z1, a1 and δ after the update”."""
    names = map(step_name, step_ids)
    return joined(
        [" ".join((spoken(chain, str(StepName(n.kind, n.layer))), *_notes(n))) for n in names]
    )


def joined(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def _notes(name: StepName) -> list[str]:
    return [_QUALIFIERS.get(note, f"({note})") for note in (name.part, name.case) if note]


def title(chain: Chain, step_id: str, entry: Entry = None) -> str:
    name = step_name(step_id)
    text = _TITLES[name.kind]
    if name.layer == chain.network.depth and name.kind in ("a", "da"):
        text = text.replace("Activation", "Output").replace("activation", "output")
    elif name.layer and chain.network.depth > 1:
        text += f" of layer {name.layer}"
    if name.kind == "W" and chain.sizes.of(name) == (1, 1):
        text = text.replace("Weights", "Weight")
    places = zip(("row", "column"), _counted(chain, step_id, entry), strict=False)
    return ", ".join(
        (" ".join((text, *_notes(name))), *(f"{axis} {number}" for axis, number in places))
    )


@lru_cache(maxsize=2048)
def equation(chain: Chain, step: Step) -> str:
    """The step's rule in this network's symbols."""
    symbols = {read: symbol(chain, read) for read in step.routes[0].inputs}
    return f"{symbol(chain, step.id)} = {right_side(chain, step, symbols)}"


def right_side(chain: Chain, step: Step, shown: Mapping[str, str]) -> str:
    """The step's rule, with each input shown by this TeX."""
    rule, route = step.rules[0], step.routes[0]
    pattern = rule.equation if isinstance(rule.equation, str) else rule.equation(step.place)
    reads = dict(zip(route.parameters, route.inputs, strict=True))

    def filled(match: re.Match[str]) -> str:
        step_id, script = reads[match[1]], match[2] or ""
        if script == r"^{\top}" and chain.shape(step_id) == (1, 1):
            script = ""
        if script and shown[step_id].startswith(r"\begin"):  # or its rows become the script
            return f"{{{shown[step_id]}}}{script}"
        clash = script and script[0] in shown[step_id]
        return f"({shown[step_id]}){script}" if clash else shown[step_id] + script

    right = re.sub(r"<(\w+)>(\^\{\\top\}|\^|_)?", filled, pattern)
    return right.replace("⊙", r"\," if chain.shape(step.id) == (1, 1) else r"\odot")
