"""The site's settings, with a grader that raises on one text until the file `repaired` exists."""

from pathlib import Path

import grader
from chainmark.settings import *  # noqa: F403

POISON = "0.666666"
_grade = grader.grade


def _fragile(problem, typed):
    if POISON in str(typed) and not Path("repaired").exists():
        raise ZeroDivisionError("a planted fault")
    return _grade(problem, typed)


grader.grade = _fragile
