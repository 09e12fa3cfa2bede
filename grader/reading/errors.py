"""What can go wrong with typed text, and the limits past which it is refused."""

MAX_LENGTH = 2000
MAX_DEPTH = 24


class Unreadable(Exception):
    """Malformed or ambiguous text. The message is plain text, for the student."""


class ShapeClash(Exception):
    """A matrix formula that reads well but whose shapes do not fit: wrong, not unreadable."""


def check_length(text: str) -> None:
    if len(text) > MAX_LENGTH:
        raise Unreadable(f"That is too long to read. Keep it within {MAX_LENGTH:,} characters.")


def quoted(text: str) -> str:
    """A short, printable piece of the student's text, for a message."""
    shown = "".join(c if c.isprintable() else "�" for c in " ".join(text.split()))
    return f"“{shown if len(shown) <= 30 else shown[:29] + '…'}”"
