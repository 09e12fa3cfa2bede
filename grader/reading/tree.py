"""The tree that typed text is read into. Runs of operators are flat, so depth follows nesting."""

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Number:
    value: float


@dataclass(frozen=True, slots=True)
class Constant:
    name: str


@dataclass(frozen=True, slots=True)
class Name:
    name: str


@dataclass(frozen=True, slots=True)
class Negative:
    operand: "Node"


@dataclass(frozen=True, slots=True)
class Sum:
    """Terms to add. A subtracted term is a `Negative`."""

    terms: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Product:
    """Factors, each after one of * · @ ⊙ ⊗ / or "" (side by side, and the first factor)."""

    operators: tuple[str, ...]
    factors: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Power:
    base: "Node"
    exponent: "Node"


@dataclass(frozen=True, slots=True)
class Transpose:
    operand: "Node"


@dataclass(frozen=True, slots=True)
class Call:
    function: str
    arguments: tuple["Node", ...]


@dataclass(frozen=True, slots=True)
class Brackets:
    """Rows of entries between brackets. With one entry it only groups."""

    opener: str
    rows: tuple[tuple["Node", ...], ...]

    @property
    def only(self) -> "Node | None":
        return self.rows[0][0] if len(self.rows) == len(self.rows[0]) == 1 else None


Node = Number | Constant | Name | Negative | Sum | Product | Power | Transpose | Call | Brackets


def ungrouped(node: Node) -> Node:
    while isinstance(node, Brackets) and node.only is not None:
        node = node.only
    return node


def fraction(top: Node, bottom: Node) -> Product:
    return Product(("", "/"), (top, bottom))


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Negative(operand) | Transpose(operand):
            return (operand,)
        case Sum(parts) | Product(_, parts) | Call(_, parts):
            return parts
        case Power(base, exponent):
            return (base, exponent)
        case Brackets(_, rows):
            return tuple(entry for row in rows for entry in row)
    return ()


def walk(node: Node) -> Iterator[Node]:
    waiting = [node]
    while waiting:
        node = waiting.pop()
        yield node
        waiting.extend(children(node))
