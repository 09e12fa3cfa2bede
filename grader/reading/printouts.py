"""Take off what NumPy, PyTorch, TensorFlow, JAX, MATLAB, Julia and R print around numbers."""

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
# NumPy breaks a long row before 75 columns, where another entry would not fit.
_BROKEN_ROW = re.compile(r"\[[-+0-9.e ]{55,74}+(?:\n [-+0-9.e ]++)++\]")

# Each rule has a cheap sign of its presence, since most answers need none of them.
_RULES = [
    (sign, re.compile(pattern, re.IGNORECASE), plain)
    for sign, pattern, plain in [
        # TensorFlow's repr
        ("<tf", r"(?s)<tf\.(?:Tensor|Variable)[^>]{0,120}?numpy=(.*)>$", r"\1"),
        # Keyword arguments, then the call around the numbers
        ("=", rf",\s*+{_KEYWORD} ?= ?{_SETTING}(?=\s*+[,)])", ""),
        ("(", rf"(?<![\w.]){_MODULE}{_WRAPPER}\((?=\s*+[-+.0-9\[(]|[a-z]+[.(])", "("),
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
        # Angle brackets, a decimal that trails off, and a note on rounding
        (">", r"(?:^|(?<==)) ?<([^<>=]+)>$", r"[\1]"),
        ("...", r"(?<![0-9.])([0-9]*+\.[0-9]++)\.\.\.(?![0-9.])", r"\1"),
        (" ", r"(?<=[0-9\])]) \(?(?:to )?[0-9] ?(?:d\.?p|s\.?f)\.?\)?$", ""),
    ]
]


def unwrap(text: str) -> str:
    for sign, pattern, plain in _RULES:
        if sign in text:
            text = pattern.sub(plain, text)
    if "|" in text:  # rows drawn between bars, and not absolute values
        text = _BOXED_ROWS.sub(lambda rows: rows[0].replace("|", " "), text)
    if "\n " in text:
        text = _BROKEN_ROW.sub(lambda row: row[0].replace("\n", ""), text)
    return text.strip()
