"""Reads what students type, compares it, follows it through, and names the mistake."""

from grader.checking import AuthorError, check
from grader.marks import Mark, MarkedSheet, Verdict
from grader.preview import Preview, preview
from grader.sheet import grade

__all__ = ["AuthorError", "Mark", "MarkedSheet", "Preview", "Verdict", "check", "grade", "preview"]
