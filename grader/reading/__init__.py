"""Read what people type, by one grammar: the whole text or none of it, and never `eval`."""

from grader.reading.arrays import read_array
from grader.reading.cells import join_cells, split_cells
from grader.reading.conventions import orient
from grader.reading.errors import MAX_DEPTH, MAX_LENGTH, ShapeClash, Unreadable
from grader.reading.formulas import Formula, read_formula
from grader.reading.matrices import MatrixFormula, read_matrix_formula
from grader.reading.shapes import read_choice, read_shape, same_shape
from grader.reading.spelling import is_empty

__all__ = [
    "MAX_DEPTH",
    "MAX_LENGTH",
    "Formula",
    "MatrixFormula",
    "ShapeClash",
    "Unreadable",
    "is_empty",
    "join_cells",
    "orient",
    "read_array",
    "read_choice",
    "read_formula",
    "read_matrix_formula",
    "read_shape",
    "same_shape",
    "split_cells",
]
