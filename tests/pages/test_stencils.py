"""Filling a stencil must give what typesetting from scratch gives."""

import re

from hypothesis import example, given, settings
from hypothesis import strategies as st

from chainmark.pages.stencils import stencilled
from chainmark.pages.typesetting import clean_mathml
from exercises import generate, worked_solution

PIECES = r"""0.5 -12 3 1.2.3 90000.09 x + - = ( ) ^ _ { } & \\ \times \frac \sqrt \text{2}
\mathbf{7} x^{0.5}_{2} {-4} {(1)+2} \hspace{2em} \begin{bmatrix} \end{bmatrix}"""


def same(source):
    """But for markup that changes nothing in a matrix's cell."""
    both = stencilled(clean_mathml, source, True), clean_mathml(source, True)
    filled, direct = (re.sub('</?mrow>| form="infix"', "", html) for html in both)
    assert filled == direct


def test_solutions_come_out_the_same():
    for scenario in ("two-layer", "mini-batch", "vanishing-gradient", "tanh-layer"):
        for step in worked_solution(generate(scenario, seed=7)).steps:
            same(step.working or step.equation)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split()), min_size=1, max_size=7).map(" ".join))
@example(r"\frac 12 + \frac12 + x^23")
def test_whatever_an_author_writes_comes_out_the_same(source):
    same(source)


def test_other_numbers_and_signs_need_no_typesetting():
    typeset = []

    def counted(source, display):
        typeset.append(source)
        return clean_mathml(source, display)

    stencilled(counted, r"W^{(1)} = \begin{bmatrix} {0.5} & {-2} \end{bmatrix}", False)
    typeset.clear()
    html = stencilled(counted, r"W^{(2)} = \begin{bmatrix} {-7} & {1.25} \end{bmatrix}", False)
    assert not typeset and re.sub("<.*?>", "", html) == "W(2)=[−71.25]"
