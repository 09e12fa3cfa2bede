"""Model-labelled ways to type a shape or a choice."""

import pytest

from grader.checking import check
from grader.reading import Unreadable, read_choice, read_shape, same_shape

THREE_BY_FOUR = [
    "(3, 4)", "(3,4)", "[3, 4]", "[3 4]", "3,4", "3, 4", "3 4", "3x4", "3 x 4", "3X4", "3×4", "3*4",
    "3 by 4", "3-by-4", "3by4", "(3x4)", "[3 × 4]", r"3 \times 4", r"$3\times4$", "（3，4）",
    "(3, 4,)", "torch.Size([3, 4])", "TensorShape([3, 4])", "3x4 matrix", "a 3 by 4 matrix",
    "3 rows, 4 columns", "3 rows and 4 cols", "4 columns by 3 rows", "R^(3x4)", "ℝ^{3×4}",
    r"\mathbb{R}^{3 \times 4}", r"W \in \mathbb{R}^{3\times 4}", "W: 3x4", "W.shape = (3, 4)",
    "shape (3, 4)", "shape=(3,4)", "[1] 3 4", "ans =\n\n     3     4", "Wᵀ = 3×4", "3х4",
]  # fmt: skip
REFUSED = [
    "3x", "3,", "x4", "3xx4", "(3, 4", "(, 3)", "()", "3.5x4", "3.4", "-3x4", "(3, -4)", "nxm",
    "3 by", "3x4 or 4x3", "3x4 = 4x3", "3+4", "3/4", "(None, 4)", "three by four", "1e30x4",
    "[[1,2],[3,4]]",
]  # fmt: skip


@pytest.mark.parametrize("typed", THREE_BY_FOUR)
def test_reads_the_shape(typed):
    assert read_shape(typed) == (3, 4)


@pytest.mark.parametrize("typed", REFUSED)
def test_refuses(typed):
    assert check(typed, (3, 4), kind="shape").verdict == "unreadable"


@pytest.mark.parametrize("typed", ["(3,)", "3", "(3, 1)", "3×1", "torch.Size([3])", "ℝ³", "[3]"])
def test_a_vector_is_a_column(typed):
    assert same_shape(read_shape(typed), (3, 1))
    assert same_shape(read_shape(typed), (3,))
    assert not same_shape(read_shape(typed), (1, 3))


@pytest.mark.parametrize("typed", ["12", "4x3", "3x4x1", "(3,)", "0x4"])
def test_other_shapes_are_wrong(typed):
    assert check(typed, (3, 4), kind="shape").verdict == "incorrect"


@pytest.mark.parametrize("typed", ["b", " B ", "(b)", "b)", "b.", "ｂ"])
def test_reads_the_choice(typed):
    assert read_choice(typed, ["a", "b"]) == "b"


@pytest.mark.parametrize("typed", ["c", "a or b", "a, b", "ab", "()"])
def test_refuses_what_is_no_option(typed):
    with pytest.raises(Unreadable):
        read_choice(typed, ["a", "b"])
