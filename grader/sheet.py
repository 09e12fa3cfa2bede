"""Marking a whole sheet."""

from collections.abc import Mapping

import numpy as np

from exercises import Blank, Problem
from grader.comparing import Answer
from grader.diagnosis import Finding, concluded, named
from grader.following import OwnWorking
from grader.formulas import FormulaAnswer, FormulaWorking, read_formula_answer
from grader.marks import Mark, MarkedSheet
from grader.reading import Unreadable, read_array, read_choice, read_shape, same_shape

_CORRECT = Mark("correct", credit=1.0)
_INVISIBLE = "\u200b\ufeff"


def grade(problem: Problem, typed: Mapping[str, object]) -> MarkedSheet:
    """Mark every blank. One that is missing from `typed` is empty."""
    marks: dict[str, Mark] = {}
    answers: list[Answer] = []
    formulas: list[FormulaAnswer] = []
    for blank in problem.blanks:
        text = "" if typed.get(blank.id) is None else str(typed[blank.id])
        try:
            if not text.strip().strip(_INVISIBLE):
                marks[blank.id] = Mark("empty")
            elif blank.kind == "choice":
                marks[blank.id] = _mark_choice(blank, text)
            elif blank.kind == "shape":
                marks[blank.id] = _mark_shape(blank, text)
            elif blank.kind == "formula":
                formulas.append(read_formula_answer(problem, blank, text))
            else:
                array = read_array(text, None if blank.shape_hidden else blank.shape)
                answers.append(Answer.of(blank, array))
        except Unreadable as unreadable:
            marks[blank.id] = Mark("unreadable", message=str(unreadable))

    findings: dict[str, Finding] = {}
    with np.errstate(all="ignore"):
        if not all(answer.right for answer in answers):
            findings |= OwnWorking(problem, answers).findings()
        if not all(formula.right for formula in formulas):
            findings |= FormulaWorking(problem, formulas).findings()
    marks |= concluded(findings)
    return MarkedSheet({blank.id: marks.get(blank.id, _CORRECT) for blank in problem.blanks})


def _mark_choice(blank: Blank, text: str) -> Mark:
    options = {option.id: option for option in blank.options}
    chosen = options[read_choice(text, options)]
    if chosen.id == blank.answer:
        return _CORRECT
    return named(Mark("incorrect", message="Not this one."), chosen.mistake)


def _mark_shape(blank: Blank, text: str) -> Mark:
    if same_shape(read_shape(text), tuple(map(int, blank.key))):
        return _CORRECT
    return named(Mark("incorrect"), "wrong-shape")
