"""Access codes, allowed networks, pools, and the live page."""

from collections import Counter

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from chainmark.assignments import adjustments, extensions, tasks
from chainmark.assignments.admission import parse_networks
from chainmark.assignments.grades import grade_for
from chainmark.assignments.lifecycle import EditError, Pick
from chainmark.courses.models import Role
from tests.assignments.classroom import DAY, MINUTE, MONDAY, NEURON, sheet_of
from tests.assignments.test_editor import editor, pick
from tests.support.tabs import Tab

HALL, HOME = "192.0.2.7", "198.51.100.1"
POOLED = ["sigmoid-overshoot", "relu-gate", "tanh-layer"]


def at(address, member):
    client = Client(REMOTE_ADDR=address)
    client.force_login(member.user)
    return client


def is_sitting(quiz, student):
    quiz.refresh_from_db()
    return grade_for(quiz, student).sitting


def live(room, quiz, member=None):
    return Tab.open(room.url("live", quiz), (member or room.instructor).user)


def pooled_quiz(room):
    return room.quiz(
        Pick(NEURON, points=6), *(Pick(s, 1, 2, pool="A", pool_size=2) for s in POOLED)
    )


def test_a_quiz_starts_only_with_its_access_code(room):
    quiz = room.quiz(access_code="Blue Owl")
    page = Tab.open(quiz.get_absolute_url(), room.ada.user)
    assert "Blue Owl" not in page.text
    assert "not the access code" in page.send("Start", code="red owl").text
    assert not is_sitting(quiz, room.ada)
    page.send("Start", code=" blueowl")
    assert is_sitting(quiz, room.ada)


def test_an_access_code_cannot_be_found_by_trying(room):
    quiz = room.quiz(access_code="15")
    for guess in range(20):
        room.visit(room.ada, room.url("start", quiz), {"code": guess})
    assert not is_sitting(quiz, room.ada)


@pytest.mark.parametrize(
    ("text", "networks"),
    [
        ("192.0.2.7/24, 2001:db8::/32;\r\n10.0.0.1", "192.0.2.0/24 2001:db8::/32 10.0.0.1/32"),
        ("192.0.2.0 - 192.0.2.127", "192.0.2.0/25"),
    ],
)
def test_networks_are_read_as_an_it_desk_writes_them(text, networks):
    assert " ".join(map(str, parse_networks(text))) == networks


@pytest.mark.parametrize("entry", ["campus", "192.0.2.0/33", "192.0.2.9-192.0.2.1", "10.0.0.1-::1"])
def test_the_editor_names_a_network_that_it_cannot_read(room, entry):
    assert (
        f"“{entry}” is not an address"
        in editor(room, room.quiz()).send("Save", networks=entry).text
    )


def test_a_quiz_is_sat_only_from_its_networks_and_reviewed_from_anywhere(room, clock):
    quiz = room.quiz(networks="192.0.2.0/24\n2001:db8::/32")
    hall, home = at(HALL, room.ada), at(HOME, room.ada)
    assert HOME in home.post(room.url("start", quiz), follow=True).text
    assert not is_sitting(quiz, room.ada)
    hall.post(room.url("start", quiz))
    [variant] = room.variants(quiz, room.ada)
    draft = reverse("sheets:draft", args=[variant.pk])
    assert at("2001:db8::5", room.ada).get(variant.get_absolute_url()).status_code == 200
    assert home.get(variant.get_absolute_url(), HTTP_X_FORWARDED_FOR=HALL).status_code == 403
    hall.post(draft, sheet_of(variant, 2))
    assert home.post(draft, sheet_of(variant, 6)).status_code == 403
    clock.shift(DAY)
    tasks.close_quizzes()
    assert home.get(variant.get_absolute_url()).status_code == 200
    assert room.points(quiz, room.ada) == 2


def test_staff_let_one_student_sit_it_from_anywhere(room):
    quiz = room.quiz(networks=HALL)
    live(room, quiz).send("Allow any network for Ada")
    for student in (room.ada, room.bob):
        at(HOME, student).post(room.url("start", quiz), follow=True)
    assert [is_sitting(quiz, student) for student in (room.ada, room.bob)] == [True, False]


def test_an_exams_checks_cost_a_save_no_query(room):
    def queries(quiz, student, code):
        client = at(HALL, student)
        client.post(room.url("start", quiz), {"code": code})
        variant = room.variants(quiz, student)[0]
        client.get(variant.get_absolute_url())
        with CaptureQueriesContext(connection) as made:
            saved = client.post(reverse("sheets:draft", args=[variant.pk]), sheet_of(variant, 2))
        assert saved.status_code < 300
        return len(made)

    exam = pooled_quiz(room)
    editor(room, exam).send("Save", access_code="owl", networks=HALL)
    assert queries(exam, room.ada, "owl") == queries(room.quiz(), room.bob, "")


def test_each_student_gets_their_own_share_of_a_pool_for_the_same_points(room):
    quiz = pooled_quiz(room)
    students = [room.enrol(f"S{number}") for number in range(24)]
    papers = [tuple(v.scenario for v in room.variants(quiz, student)) for student in students]
    assert {(paper[0], len(paper)) for paper in papers} == {(NEURON, 3)}
    assert len(Counter(papers)) > 1
    assert {grade_for(quiz, student).possible for student in students} == {10}
    assert "3 problems" in room.read(room.ada, quiz.get_absolute_url())


def test_a_voided_item_of_a_pool_pays_those_who_drew_it_even_in_a_second_sitting(room, clock):
    quiz = pooled_quiz(room)
    first = room.start(quiz, room.ada)
    room.visit(room.ada, room.url("hand_in", quiz), {})
    adjustments.void(room.instructor, first[1].handout.item, "A misprint")
    extensions.extend(room.instructor, quiz, room.ada, sit_again=True)
    second = room.start(quiz, room.ada)
    assert [v.scenario for v in second] == [v.scenario for v in first] and second != first
    assert first[1].scenario not in [v.scenario for v in room.start(quiz, room.bob)]
    clock.shift(DAY)
    tasks.close_quizzes()
    assert [room.points(quiz, student) for student in (room.ada, room.bob)] == [2, 0]
    assert "earns full credit" in room.read(room.ada, quiz.get_absolute_url())


def test_pools_are_set_in_the_editor_until_the_quiz_is_begun(room):
    quiz = room.quiz()
    tasks.draw_ahead()
    rows = {name: value for s in POOLED for name, value in pick(s, 1, 2, pool="B").items()}
    unequal = rows | pick("relu-gate", 1, 3, pool="B")
    assert "same points" in editor(room, quiz).send("Save", **unequal).text
    assert "3 of the 3" in editor(room, quiz).send("Save", **rows, **{"pool-B": 3}).text
    editor(room, quiz).send("Save", **rows, **{"pool-B": 2})
    tasks.draw_ahead()
    editor(room, quiz).send("Save", **{"pool-B": 1})
    assert len(room.start(quiz, room.ada)) == 2
    assert "problems are fixed" in editor(room, quiz).send("Save", **{"pool-B": 2}).text
    with pytest.raises(EditError, match="Only a quiz"):
        room.homework(*(Pick(s, pool="A", pool_size=1) for s in POOLED))


def test_the_live_page_says_who_is_where(room, clock):
    quiz, cy, _ = room.quiz(), room.enrol("Cy"), room.enrol("Di")
    [hers], [his], _ = (room.start(quiz, student) for student in (room.ada, room.bob, cy))
    room.send(room.bob, his, 1, action="draft")
    room.visit(cy, room.url("hand_in", quiz), {})
    clock.shift(6 * MINUTE)
    room.send(room.ada, hers, 1, action="draft")
    rows = room.visit(room.instructor, room.url("live", quiz)).context["rows"]
    assert [row.stage for row in rows] == ["saving", "quiet", "handed_in", "waiting"]
    assert rows[0].minutes_left == 14
    assert rows[3].time_ahead == 20 * MINUTE
    clock.move_to(quiz.closes_at - 4 * MINUTE)
    assert "Will have 4 minutes" in room.visit(room.instructor, room.url("live", quiz)).text


def test_time_added_for_one_adds_to_what_they_have_and_resumes_what_ran_out(room, clock):
    quiz = room.quiz()
    extensions.extend(room.instructor, quiz, room.lab, extra_minutes=10)
    _, [his] = room.start(quiz, room.ada), room.start(quiz, room.bob)
    room.send(room.bob, his, 2, action="draft")
    clock.shift(23 * MINUTE)
    tasks.close_quizzes()
    page = live(room, quiz)
    for name in ("Ada", "Ada", "Bob"):  # a double click
        page.send(f"Add time for {name}", minutes=5)
    ends = [grade_for(quiz, student).deadline.ends - MONDAY for student in (room.ada, room.bob)]
    assert ends == [35 * MINUTE, 28 * MINUTE]
    room.send(room.bob, his, 6, action="draft")
    clock.shift(DAY)
    tasks.close_quizzes()
    assert room.points(quiz, room.bob) == 6
    assert "has closed for them" in page.send("Add time for Bob", minutes=9).text


def test_time_added_for_all_reaches_every_clock_but_reopens_nothing_handed_in(room, clock):
    quiz, cy = (
        room.quiz(due_at=MONDAY + 25 * MINUTE, closes_at=MONDAY + 25 * MINUTE),
        room.enrol("Cy"),
    )
    room.start(quiz, room.ada), room.start(quiz, cy)
    clock.shift(15 * MINUTE)
    room.start(quiz, room.bob)
    room.visit(cy, room.url("hand_in", quiz), {})
    clock.shift(7 * MINUTE)
    live(room, quiz).send("Add for everyone", minutes=10)
    assert [is_sitting(quiz, student) for student in (room.ada, room.bob, cy)] == [
        True,
        True,
        False,
    ]
    ends = [grade_for(quiz, student).deadline.ends - MONDAY for student in (room.ada, room.bob)]
    assert ends == [30 * MINUTE, 35 * MINUTE]


def test_an_assistant_sees_and_adds_time_only_in_their_sections(room):
    quiz, assistant = room.quiz(), room.enrol("Tess", Role.ASSISTANT)
    assistant.sections.add(room.lab)
    assert "Bob" not in live(room, quiz, assistant).text
    asked = [{"add_for": room.ada.pk}, {"add_for": room.bob.pk}, {"everyone": "on"}]
    answers = [room.visit(assistant, room.url("live", quiz), {"minutes": 5} | a) for a in asked]
    assert [answer.status_code for answer in answers] == [302, 404, 403]
