"""Take off what NumPy, PyTorch, pandas, MATLAB, Julia, R and others print around numbers."""

import re

_MODULE = r"(?:(?:np|numpy|jnp|jax\.numpy|torch|tf|sp|sympy|mx)\.)?"
_WRAPPER = (
    r"(?:(?:as|nd|device)?array|(?:float|double|as_)?tensor|matrix|vector|constant|c"
    r"|(?:b?float|int)(?:16|32|64|128)?|double|single|size|tensorshape)"
)
_KEYWORD = r"(?:dtype|device|grad_fn|requires_grad|weak_type|shape)"
_SETTING = r"(?:<[\w:. ']{1,60}>|'[\w:<]{1,20}'|\"[\w:<]{1,20}\"|\([0-9, ]{0,20}\)|[\w.]{1,30})"
_PRINTED = r"[-+]?[0-9]++(?:[.,][0-9]*+)?(?:e[-+][0-9]++)?"
_FACTOR = r"1\.0+e[-+][0-9]+ \*|[0-9][-+0-9.,e^{}]{0,12}+ ?[*×](?= *\n)"
_BOXED_ROWS = re.compile(r"(?:^|(?<==))(?:\s*+\|[^\n]*\| *+(?:\n|$)){2,}+$")
_BARRED_LIST = re.compile(rf"(?:^|(?<==)) ?[(\[] ?{_PRINTED}(?:(?: | \| ){_PRINTED})++ ?[)\]]$")
# NumPy breaks a long row before 75 columns, where another entry would not fit.
_BROKEN_ROW = re.compile(r"\[[-+0-9.e ]{55,74}+(?:\n [-+0-9.e ]++)++\]")
# MATLAB and Octave print a wide matrix in blocks of columns.
_COLUMNS = re.compile(r"Columns? ([0-9]{1,2})(?: (?:through|and) ([0-9]{1,2}))?:?\s")
_SERIES = re.compile(rf"((?:\w++ ++{_PRINTED}\s++)++)(?:Name: \w++, )?dtype: \w+")

# Each rule has a cheap sign of its presence, since most answers need none of them.
_RULES = [
    (sign, re.compile(pattern, re.IGNORECASE), plain)
    for sign, pattern, plain in [
        # TensorFlow's repr
        ("<tf", r"(?s)<tf\.(?:Tensor|Variable)[^>]{0,120}?numpy=(.*)>$", r"\1"),
        # Keyword arguments, then the call around the numbers
        ("=", rf",\s*+{_KEYWORD} ?= ?{_SETTING}(?=\s*+[,)])", ""),
        ("(", rf"(?<![\w.]){_MODULE}{_WRAPPER}\((?=\s*+[-+.0-9\[(]|[a-z]+[.(])", "("),
        # A mask, such as z > 0
        ("True", r"\bTrue\b", "1"),
        ("False", r"\bFalse\b", "0"),
        # Julia's header, typed literals and single precision
        ("}:", r"^[0-9]+(?:-element|[×x][0-9]+) [\w{}(): ,]{1,100}\}:", ""),
        (") with", r"^[0-9]+[×x][0-9]+ [\w{}(): ,]{1,100} with eltype \w+:", ""),
        ("[", r"\b(?:Float|Int)(?:16|32|64)\[", "["),
        ("f", r"(?<=[0-9])f(?=-?[0-9])", "e"),
        # Mathematica's exponent
        ("*^", r"(?<=[0-9.])\*\^(?=-?[0-9])", "e"),
        # R's column heads, row heads and positions
        ("[,1]", r"\[,[0-9]+\]|\[[0-9]+,\]", "\n"),
        ("[1] ", r"(?:^\[1\]|\s\[[0-9]+\]) ++(?=-?[0-9])", " "),
        # MATLAB's size line and common factor
        (
            "×",
            r"(?<==)\s*+[0-9]+×[0-9]+(?: (?:single|double)(?: \w+){0,2})? *\n(?=\s*+-?[0-9])",
            "",
        ),
        (" ", rf"(?<![\w.,^])({_FACTOR})((?:\s++{_PRINTED})++)$", r"\1[\2]"),
        # MATLAB's continued line
        ("...", r"(?<=[ ;,])\.\.\. *+\n", " "),
        # Angle brackets, a decimal that trails off, and a note on rounding
        (">", r"(?:^|(?<==)) ?<([^<>=]+)>$", r"[\1]"),
        ("...", r"(?<![0-9.])([0-9]*+\.[0-9]++)\.\.\.(?![0-9.])", r"\1"),
        (" ", r"(?<=[0-9\])]) \(?(?:to )?[0-9] ?(?:d\.?p|s\.?f|decimal(?:s| places))\.?\)?$", ""),
        (" ", r"^(?:about|approx(?:imately|\.)?) | \((?:approx\.?|rounded)\)$", ""),
    ]
]


def unwrap(text: str) -> str:
    if "Column" in text:
        text = _blocks_joined(text)
    if "dtype:" in text and (series := _SERIES.fullmatch(text)):
        text = f"[{'; '.join(series[1].split()[1::2])}]"
    if text.startswith("0") and "\n0 " in text:
        text = _without_numbering(text)
    for sign, pattern, plain in _RULES:
        if sign in text:
            text = pattern.sub(plain, text)
    if "|" in text:  # bars around rows or between entries, and not absolute values
        text = _BOXED_ROWS.sub(lambda rows: rows[0].replace("|", " "), text)
        text = _BARRED_LIST.sub(lambda entries: entries[0].replace("|", ";"), text)
    if "\n " in text:
        text = _BROKEN_ROW.sub(lambda row: row[0].replace("\n", ""), text)
    return text.strip()


def _blocks_joined(text: str) -> str:
    """Blocks side by side again, if they make a whole matrix from its first column."""
    head, *parts = _COLUMNS.split(text)
    blocks, done = [], 0
    for first, last, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        entries, width = body.split(), int(last or first) - done
        if int(first) != done + 1 or width < 1 or len(entries) % width:
            return text
        blocks.append([" ".join(entries[at : at + width]) for at in range(0, len(entries), width)])
        done += width
    if len({len(block) for block in blocks}) != 1:
        return text
    return head + "\n".join(map(" ".join, zip(*blocks, strict=True)))


def _without_numbering(text: str) -> str:
    """A pandas DataFrame numbers its columns and its rows from 0."""
    heads, *rows = (line.split() for line in text.splitlines() if line.strip())
    numbered = heads == [str(at) for at in range(len(heads))] and all(
        row[0] == str(at) and len(row) == len(heads) + 1 for at, row in enumerate(rows)
    )
    return "\n".join(" ".join(row[1:]) for row in rows) if numbered else text
