import gc
import re

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import resolve, reverse

from chainmark.assignments import adjustments
from chainmark.assignments.lifecycle import Pick
from chainmark.assignments.models import Assignment
from chainmark.courses import enrolments
from chainmark.courses.models import Course, Role
from chainmark.insights import tables
from chainmark.insights.rollups import roll_up
from chainmark.insights.trials import Trials
from chainmark.insights.views.frame import VIEWS
from chainmark.sheets.models import Variant
from exercises import MISTAKES
from tests.assignments.classroom import DAY, MINUTE, NEURON
from tests.insights.lab import neuron_sheet

GATE, REVERSED = MISTAKES["gate-dropped"].title, MISTAKES["error-reversed"].title


def every_url(lab):
    return [
        *map(lab.page, VIEWS),
        *(lab.page("csv", name) for name in tables.OF_BOARD),
        *(lab.page(name, "gate-dropped") for name in ("mistake", "lecture")),
        *(lab.page("mistake_csv", "gate-dropped", name) for name in tables.OF_FINDING),
        lab.page("oddity", "gradient_0.3"),
        lab.course.get_absolute_url(),
    ]


def test_a_students_retries_count_once(lab):
    homework, cy = lab.homework(), lab.enrol("Cy")
    for retry in range(20):
        lab.do(homework, lab.ada, "gate-dropped", scale=1 + retry / 7)
    lab.do(homework, lab.bob, "error-reversed")
    lab.do(homework, cy, "error-reversed")
    assert list(lab.counts().items())[:2] == [(REVERSED, (2, 3)), (GATE, (1, 3))]


def test_only_those_whose_variants_could_detect_it_are_counted(lab):
    lab.do(lab.homework(), lab.ada, "gate-dropped")
    (shapes,) = lab.variants(lab.homework(Pick("architecture-shapes")), lab.bob)
    lab.send(lab.bob, shapes, right=5)
    assert lab.counts() == {GATE: (1, 1)}
    assert "2 <small>of 2</small>" in lab.read(lab.instructor, lab.page())


def test_filters(lab):
    first = lab.homework()
    lab.do(first, lab.ada, "gate-dropped")
    lab.do(first, lab.bob)
    # Monday 00:30 in New York, which is still Sunday further west and long since Monday in UTC.
    lab.clock.shift(6 * DAY + 14 * 60 * MINUTE + 20 * MINUTE)
    lab.practise(lab.bob, "error-reversed")
    assert lab.counts() == {REVERSED: (1, 2), GATE: (1, 2)}
    assert lab.counts(kind="graded") == lab.counts(assignment=first.pk) == {GATE: (1, 2)}
    assert lab.counts(week=1) == {GATE: (1, 2)}
    assert lab.counts(kind="practice") == lab.counts(week=2) == {REVERSED: (1, 1)}
    assert lab.counts(section=lab.lab.pk) == {GATE: (1, 1)}
    assert lab.download("gate-dropped", "trend") == [
        ["1", "2027-03-01", "1", "2", "50.0"],
        ["2", "2027-03-08", "0", "1", "0.0"],
    ]


def test_every_student_and_every_day_is_in_some_filter(lab):
    Course.objects.update(starts_on=lab.course.starts_on + DAY)
    homework = lab.homework()
    lab.do(homework, lab.bob, "gate-dropped")  # who has no section
    lab.clock.shift(DAY)
    lab.do(homework, lab.ada)
    assert lab.counts() == {GATE: (1, 2)}
    assert lab.counts(section=0) == lab.counts(week=0) == {GATE: (1, 1)}
    assert lab.counts(section=lab.lab.pk) == lab.counts(week=1) == {}
    assert [row[0] for row in lab.download("skills-by-section")] == [
        "Everyone",
        "Lab A",
        "No section",
    ]
    page = lab.read(lab.instructor, lab.page(section=0, week=0))
    assert "Before 2 Mar" in page and "mistakes.csv?section=0&amp;week=0" in page


def test_an_assistants_sections_are_not_called_everyone(lab):
    def rows():
        return [row[0] for row in lab.download("skills-by-section", staff=assistant)]

    assistant = lab.enrol("Tam", Role.ASSISTANT)
    assistant.sections.add(lab.lab)
    assert rows() == ["Lab A"]
    assistant.sections.create(course=lab.course, name="Lab B")
    assert rows() == ["My sections", "Lab A", "Lab B"]


def test_a_filter_that_is_not_offered_is_named(lab):
    response = lab.visit(lab.instructor, lab.page("follow_up", "gate-dropped", section=999), {})
    assert response.url == lab.page()
    assert "no such section" in str(*response.wsgi_request._messages)
    assert not Assignment.objects.exists()


def test_figures_follow_the_roster_and_voiding(lab):
    homework = lab.homework()
    lab.do(homework, lab.ada, "gate-dropped")
    lab.do(homework, lab.bob, "gate-dropped")
    assert lab.counts() == {GATE: (2, 2)}
    enrolments.drop(lab.bob)
    assert lab.counts() == {GATE: (1, 1)}
    enrolments.restore(lab.bob)
    lab.bob.sections.add(lab.lab)
    assert lab.counts(section=lab.lab.pk) == {GATE: (2, 2)}
    adjustments.void(lab.instructor, homework.items.get(), "Misprint")
    assert lab.counts() == {}


def test_work_from_elsewhere_never_counts(lab):
    lab.clock.shift(-30 * DAY)
    lab.practise(lab.ada, "gate-dropped")  # before the course
    lab.clock.shift(30 * DAY)
    lab.do(lab.homework(), enrolments.preview_enrolment(lab.instructor), "gate-dropped")
    lab.practise(lab.instructor, "gate-dropped")
    here, lab.course = lab.course, Course(title="Another")
    enrolments.create_course(lab.course, lab.instructor.user)
    enrolment = enrolments.enrol(lab.course, lab.ada.user, Role.STUDENT, "staff")
    lab.do(lab.homework(), enrolment, "gate-dropped")
    roll_up()
    assert lab.counts() == {GATE: (1, 1)}
    lab.course = here
    assert lab.counts() == {}
    assert GATE not in lab.read(lab.instructor, lab.ada.get_absolute_url())


def test_an_assistant_sees_only_their_sections(lab):
    assistant, homework = lab.enrol("Tam", Role.ASSISTANT), lab.homework()
    assistant.sections.add(lab.lab)
    lab.do(homework, lab.ada, "gate-dropped")
    for scale in (1, 0.3, 0.4, 0.6):
        lab.do(homework, lab.bob, "gate-dropped", scale=scale)
    assert lab.counts(staff=assistant) == {GATE: (1, 1)}
    for url in every_url(lab):
        assert b"Bob" not in lab.visit(assistant, url).getvalue(), url


def test_overcoming_takes_a_fresh_variant_and_can_be_undone(lab):
    def overcome():
        return lab.download("gate-dropped", "students", kind="graded")[0][-1]

    variant = lab.do(lab.homework(), lab.ada, "gate-dropped")
    lab.hand_in(variant)
    assert overcome() == "no"
    lab.practise(lab.ada)
    assert overcome() == "yes"
    lab.practise(lab.ada, "gate-dropped")
    assert overcome() == "no"


def test_the_chain_the_skills_and_the_problems(lab):
    homework, cy = lab.homework(), lab.enrol("Cy")
    lab.variants(homework, lab.ada), lab.variants(homework, cy)
    Variant.objects.update(opened_at=homework.opens_at)
    lab.do(homework, cy)
    lab.do(homework, lab.ada, "error-reversed", "gate-dropped")
    lab.do(homework, lab.ada)
    lab.do(homework, lab.bob, "gate-dropped")
    broke = {row[0]: row[1:3] for row in lab.download("chain")}
    assert broke["Slope of the loss"] == broke["Error δ"] == ["1", "3"]
    assert (broke["Gradients"], broke["Update"]) == (["0", "3"], ["0", "0"])
    everyone, lab_a, _ = lab.download("skills-by-section")
    # Forward, loss, gate, δ, back, gradient: a gradient that follows is right.
    assert everyone[1:13:2] == ["100.0", "66.7", "100.0", "33.3", "", "100.0"]
    assert lab_a[1:13:2] == ["100.0", "0.0", "100.0", "0.0", "", "100.0"]
    assert lab.download("problems")[0][2:] == ["3", "3", "33.3", "66.7", "1.33", "2.0", "0"]
    weakest = lab.read(lab.instructor, lab.page("skills", weakest="delta"))
    assert weakest.index("Bob") < weakest.index(">Cy")


def test_who_is_stuck_and_who_has_not_started(lab):
    homework, excused, _ = lab.homework(), lab.enrol("Cy"), lab.enrol("=Di")
    adjustments.excuse(lab.instructor, homework, excused, True, "Ill")
    lab.do(homework, lab.bob, "gate-dropped")
    for scale in (1, 0.3, 0.4, 0.6):
        assert lab.download("stuck") == []
        lab.do(homework, lab.ada, "gate-dropped", scale=scale)
    ((name, *_, attempts, _, mistakes),) = lab.download("stuck")
    assert (name, attempts) == ("Ada", "4") and GATE in mistakes
    assert lab.download("not-started") == [["'=Di", "", "", "Week 1"]]
    lab.do(homework, lab.ada)
    assert lab.download("stuck") == []


def test_undiagnosed_answers_are_grouped_across_variants(lab):
    homework, cy = lab.homework(), lab.enrol("Cy")
    for student, scale in ((lab.ada, 77), (lab.bob, 77), (cy, -310)):
        lab.do(homework, student, scale=scale)
    lab.do(lab.homework(), cy, scale=-310)
    assert lab.download("undiagnosed") == [
        ["Gradients", "-310.0", "1", "1", "2", "2"],
        ["Gradients", "77.0", "0", "2", "2", "1"],
    ]
    page = lab.read(lab.instructor, lab.page("oddity", "gradient_77.0"))
    assert "Ada" in page and "Bob" in page and ">Cy" not in page


def test_a_mistake_that_has_been_overcome_is_not_the_one_to_teach_again(lab):
    def headline():
        shown = lab.read(lab.instructor, lab.page())
        return re.search(r'eyebrow">(.*)</p>\s*<h2 id="headline"><a .*?>(.*?)<', shown).groups()

    for student in (lab.ada, lab.bob):
        lab.practise(student, "gate-dropped")
    lab.practise(lab.ada, "error-reversed")
    assert headline() == ("Teach this again", GATE)
    lab.practise(lab.bob)
    lab.practise(lab.ada)
    assert headline() == ("Common, but overcome", GATE)
    lab.practise(lab.ada, "error-reversed")
    assert headline() == ("Teach this again", REVERSED)


def test_the_lecture_view_shows_no_name_and_no_live_key(lab):
    (variant,) = lab.variants(lab.homework(), lab.ada)
    sheet = neuron_sheet(variant.problem, "gate-dropped")
    posted = {f"answer-{blank}": text for blank, text in sheet.items()}
    lab.visit(lab.ada, reverse("sheets:submit", args=[variant.pk]), posted)
    slide, page = (lab.page(name, "gate-dropped") for name in ("lecture", "mistake"))
    shown = lab.read(lab.instructor, slide)
    assert sheet["delta1"].strip("-0") in shown
    assert "Ada" not in shown and "The key is" not in shown
    assert "Ada" in lab.read(lab.instructor, page)
    for link in re.findall(r'<a href="(/[^"]+)"', shown):
        assert "Ada" not in lab.read(lab.instructor, link), link
    lab.hand_in(variant)
    assert "The key is" in lab.read(lab.instructor, slide)


def test_every_page_has_an_empty_state(lab):
    assert "Nothing has been marked yet" in lab.read(lab.instructor, lab.page())
    assert "No marked work matches" in lab.read(lab.instructor, lab.page(week=1))
    for has_students in (True, False):
        for url in every_url(lab):
            response = lab.visit(lab.instructor, url)
            assert response.status_code == 200 and response.getvalue(), (url, has_students)
        enrolments.drop(lab.ada), enrolments.drop(lab.bob)
    assert "No students yet" in lab.read(lab.instructor, lab.page())


def test_query_counts_do_not_grow_with_the_class(lab, client):
    def queries_after(newcomers):
        for number in range(newcomers):
            student = lab.enrol(f"Student {number}")
            student.sections.add(lab.lab)
            lab.do(homework, student, "gate-dropped")
            for scale in (0.3, 0.4, 0.6, 0.7):
                lab.do(homework, student, number=1, scale=scale)
        roll_up()
        client.force_login(lab.instructor.user)
        with CaptureQueriesContext(connection) as queries:
            for url in every_url(lab):
                client.get(url).getvalue()
        return len(queries)

    homework = lab.homework(Pick(NEURON, count=2))
    assert queries_after(2) == queries_after(5)


def test_a_classs_trials_are_freed_with_the_request(lab, rf):
    lab.do(lab.homework(), lab.ada, "gate-dropped")
    gc.collect()
    gc.disable()
    try:
        for url in every_url(lab):
            request, found = rf.get(url), resolve(url)
            request.user, request.session = lab.instructor.user, {}
            found.func(request, **found.kwargs).getvalue()
        assert not any(type(each) is Trials for each in gc.get_objects())
    finally:
        gc.enable()
