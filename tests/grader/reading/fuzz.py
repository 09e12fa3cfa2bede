"""A coverage-guided fuzz run of every reader. It needs `pip install atheris`:

python -m tests.grader.reading.fuzz -max_total_time=120 -timeout=2
"""

import contextlib
import sys
import warnings

PIECES = [
    *"0159.,;+-*/^()[]{}|%=:'\"<> \n\tazexTW_&$",
    "−", "²", "₁", "½", "×", "⊙", "ᵀ", "σ", "δ", "≈", "√", "0.5", "1e308", "1e-320", "0,25", ", ",
    " -", "**", "@", "or", "ln", "tanh", "exp(", "max(", "f'(", "diag(", ".dot(", "outer(", "np.",
    "array(", ", dtype=f", "1.0e-03 *", "[1] ", "[1, 2]", "[1; 2]", r"\frac", r"\sqrt",
    r"\begin{bmatrix}", r"\end{bmatrix}", r"\\", r"\left(", r"\text{", "by", "w1",
]  # fmt: skip


def exercise(text):
    """Put `text` through every reader. Anything but a finite reading or a refusal fails."""
    import numpy as np
    from latex2mathml.converter import convert

    from grader import reading
    from grader.checking import check

    with warnings.catch_warnings(action="error"):
        for shape in (None, (1, 1), (2, 1), (2, 2)):
            with contextlib.suppress(reading.Unreadable):
                array = reading.read_array(text, shape)
                assert array.ndim == 2
                assert array.dtype == np.float64
                assert np.isfinite(array).all()
        reading.split_cells(reading.join_cells([[text], [""]]), (2, 1))
        ranges = {"a": (0, 1), "z": (-4, 4), "w1": (-4, 4)}
        for mark in (
            check(text, [2, 1], kind="shape"),
            check(text, "b", kind="choice"),
            check(text, "a*z", kind="formula", variables=ranges, forbidden=["tanh'"]),
            check(text, "W z", kind="formula", shapes={"W": (2, 3), "z": (3, 1), "a": (2, 1)}),
        ):
            assert mark.message.isprintable()
            assert len(mark.message) < 600
        for read in (reading.read_formula, reading.read_matrix_formula):
            with contextlib.suppress(reading.Unreadable):
                assert convert(read(text, ["a", "z", "w1", "W"]).tex)


def one_input(data):
    """Half of the inputs are raw text, and half are strung from the grammar's own pieces."""
    if data[:1] < b"\x80":
        exercise(data[1:].decode(errors="ignore"))
    else:
        exercise("".join(PIECES[byte % len(PIECES)] for byte in data[1:]))


if __name__ == "__main__":
    import atheris

    with atheris.instrument_imports(include=["grader"]):
        import grader.checking  # noqa: F401
    atheris.Setup(sys.argv, one_input)
    atheris.Fuzz()
