"""The manual's examples run, its links lead somewhere, and its tables are complete."""

import doctest
import re
from pathlib import Path

import pytest

from exercises import MISTAKES, load_template, scenarios
from grader import grade
from tests.support.templates import problem_from

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_python_examples_run():
    result = doctest.testfile(str(ROOT / "docs/python.md"), False, encoding="utf-8")
    assert result.attempted > 20
    assert not result.failed


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor


def test_the_marking_page_lists_every_mistake_and_scenario():
    text = (ROOT / "docs/marking.md").read_text("utf-8")
    rows = [f"`{mistake.id}` | {mistake.title} |" for mistake in MISTAKES.values()]
    rows += [f"`{name}`{'' if load_template(name).varies else ' †'} |" for name in scenarios()]
    assert [row for row in rows if row not in text] == []


def test_the_saturated_example_is_marked_as_the_page_says():
    problem = problem_from(
        activations=["sigmoid"],
        loss="half_squared_error",
        ask=["delta1"],
        givens={"z1": [8], "y": [0]},
    )
    typed = ("0.00034", "0.0003", "0.0002", "0.0005", "0", "0.0006")
    assert [grade(problem, {"delta1": text}).score for text in typed] == [1, 1, 1, 1, 0, 0]
