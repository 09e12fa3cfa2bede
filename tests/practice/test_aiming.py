import pytest
from django.utils import timezone

import exercises
import grader
from chainmark.assignments import adjustments
from chainmark.assignments.lifecycle import Pick
from chainmark.insights.history import history_of
from chainmark.insights.mastery import mastery_of
from chainmark.insights.rollups import roll_up
from chainmark.insights.simulation.sheets import Faults, answers_with
from chainmark.practice import stock
from chainmark.practice.models import Spare
from chainmark.practice.permissions import start_url
from chainmark.practice.selection import REACH
from chainmark.sheets.models import Variant
from chainmark.sheets.submissions import receive
from chainmark.sheets.variants import draw
from exercises import load_template
from tests.assignments.classroom import DAY, MINUTE, NEURON
from tests.support.sheets import right


def levels(student):
    return {each.skill: each.level for each in mastery_of(history_of(student.user_id))}


def answer(lab, variant, *habits):
    lab.clock.shift(MINUTE)
    receive(variant, answers_with(variant.problem, Faults(frozenset(habits))), timezone.now())


def served(lab, student, scenario=None):
    start = start_url(load_template(scenario).title) if scenario else "/practice/next/"
    url = lab.visit(student, start, {}).url
    return next((v for v in Variant.objects.all() if v.get_absolute_url() == url), None)


def test_mastery_takes_three_fresh_variants_solved_unaided(lab):
    lab.practise(lab.ada)
    lab.practise(lab.ada, hints_taken=1)
    lab.hand_in(lab.practise(lab.ada, "bias-dropped"))
    assert (levels(lab.ada)["delta"], levels(lab.ada)["forward"]) == (1, 0)
    roll_up()
    homework = lab.homework()
    lab.do(homework, lab.ada)
    lab.practise(lab.ada)
    assert (levels(lab.ada)["delta"], levels(lab.ada)["update"]) == (3, 0)
    assert f"4 of {len(exercises.SKILLS)} mastered" in lab.read(lab.ada, "/practice/")
    adjustments.void(lab.instructor, homework.items.get(), "Misprint")
    assert levels(lab.ada)["delta"] == 2
    assert not any(levels(lab.bob).values())


def test_repeating_a_problem_whose_answer_hardly_varies_proves_nothing(lab):
    for _ in range(3):
        answer(lab, draw(lab.ada.user, "derive-gate", "practice"))
    assert levels(lab.ada)["gate"] == 1


def test_next_aims_at_a_mistake_until_it_is_overcome(lab):
    lab.practise(lab.ada)
    answer(lab, draw(lab.ada.user, "bce-update", "practice"), "ascent")
    assert "recent mistake of yours: “The step went uphill”" in lab.read(lab.ada, "/practice/")
    variant = served(lab, lab.ada)
    assert "ascent" in variant.detects
    answer(lab, variant)
    page = lab.read(lab.ada, "/practice/")
    assert "recent mistake" not in page and "Overcome:</strong> The step went uphill" in page


def test_one_sign_slip_keeps_a_beginner_near_the_beginning(lab):
    stock.restock(seconds=-1)
    first = served(lab, lab.ada)
    answers = right(first.problem)
    lab.check(first, answers | {"dW1": f"-({answers['dW1']})"})
    lab.check(first, answers)
    assert "A sign slipped" in lab.read(lab.ada, "/practice/")
    assert exercises.scenarios().index(served(lab, lab.ada).scenario) <= REACH


def test_giving_up_leaves_a_trace_and_leads_elsewhere(lab):
    given_up = []
    for _ in range(5):
        lab.give_up(lab.ada, variant := served(lab, lab.ada))
        given_up.append(variant.scenario)
        roll_up()
    assert len(set(given_up[:4])) == len(set(given_up[1:])) == 4
    assert "Solution seen, not yet solved" in lab.read(lab.ada, "/practice/")
    assert sum(int(row[-1]) for row in lab.download("problems")) == 5


def test_every_mistake_to_watch_is_shown(lab):
    made = ["bias-dropped", "error-reversed", "gate-dropped", "gate-on-z", "input-dropped"]
    for mistake in made:
        variant = draw(lab.ada.user, NEURON, "practice")
        sheet = answers_with(variant.problem, Faults(frozenset([mistake])))
        # Only as far as the mistake, so that this problem overcomes none of the others.
        marks = grader.grade(variant.problem, sheet).marks
        lab.check(variant, {id_: sheet[id_] for id_ in sheet if marks[id_].mistake})
    watched = lab.read(lab.ada, "/practice/").split("Mistakes to watch")[1]
    assert all(f"<summary>{exercises.MISTAKES[mistake].title}" in watched for mistake in made)


def test_a_graded_variant_is_never_served(lab, monkeypatch):
    (graded,) = lab.variants(lab.homework(), lab.ada)
    seeds = iter([graded.problem.seed, graded.problem.seed, 5])
    monkeypatch.setattr(stock, "secret_seed", lambda: next(seeds))
    stock.restock(seconds=-1)
    assert served(lab, lab.ada, NEURON).problem.seed == 5
    assert served(lab, lab.bob, NEURON).problem.identity == graded.problem.identity


@pytest.mark.parametrize("points", [0, 5])
def test_a_problem_with_one_variant_is_barred_while_it_earns_points(lab, monkeypatch, points):
    (graded,) = lab.variants(lab.homework(Pick("derive-gate", points=points)), lab.ada)
    monkeypatch.setattr(stock, "secret_seed", lambda: graded.problem.seed)
    assert (served(lab, lab.ada, "derive-gate") is None) == bool(points)
    lab.clock.shift(5 * DAY)
    assert served(lab, lab.ada, "derive-gate")


def test_the_stock_spares_a_request_from_drawing(lab, monkeypatch):
    monkeypatch.setattr(stock, "_editions", lambda: {NEURON: "today's"})
    Spare.objects.create(scenario=NEURON, edition="older", detects=[], problem={})
    stock.restock(seconds=60)
    assert Spare.objects.count() == stock.DEPTH
    monkeypatch.setattr(exercises, "generate", None)
    assert served(lab, lab.ada).problem.seed != served(lab, lab.bob).problem.seed
    assert Spare.objects.count() == stock.DEPTH - 2
