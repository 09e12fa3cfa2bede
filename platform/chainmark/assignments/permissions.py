"""What the problem page may do with an assignment's variant. Every leak guard is here."""

from datetime import datetime
from functools import partial

from django.urls import reverse

from chainmark.assignments.admission import network_refusal
from chainmark.assignments.aids import closure_for
from chainmark.assignments.deadlines import Deadline
from chainmark.assignments.formats import when
from chainmark.assignments.handout_queries import class_size, handout_of, next_in_quiz, places_of
from chainmark.assignments.models import Assignment, Handout, Work, assignment_url
from chainmark.assignments.quizzes import chose_to_hand_in, hand_in_again, takes_save
from chainmark.assignments.streaks import is_decided, streak_before
from chainmark.assignments.timetable import deadline_at, deadline_of
from chainmark.assignments.withholding import is_withheld
from chainmark.sheets.models import Variant
from chainmark.sheets.permissions import Closure, Frame, Link, Rules


def rules_for(variant: Variant, now: datetime) -> Rules:
    variant.handout = handout = handout_of(variant)  # kept for `frame_for`
    work, assignment = handout.work, handout.work.assignment
    if work.student.dropped_at or not work.student.is_student or not assignment.published_at:
        return Rules(hidden=Closure("This problem is no longer set for you."))
    # A quiz's page shows its end, so that needs any extension even while it runs for everyone.
    deadline = deadline_of(work) if assignment.is_quiz else deadline_at(work, now)
    if hidden := _hidden(handout, deadline, now, variant.student_id):
        return Rules(hidden=hidden)
    closed = _closed(handout, deadline, now)
    onward = partial(_onward, handout, still_open=not closed)
    if assignment.is_quiz:
        released = not is_withheld(deadline, work.is_sitting, now)
        in_grace = bool(closed) and not handout.replaced and takes_save(work, deadline, now)
        ended = work.handed_in_at if in_grace else None
        return Rules(
            closed=closed,
            marks_visible=released,
            solution=released,
            onward=onward,
            admission=None if released else partial(network_refusal, work),
            saves_only=True,
            ends_at=None if closed else deadline.ends,
            in_grace=in_grace,
            after_save=partial(hand_in_again, variant.pk, ended) if ended else None,
        )
    # Ungraded practice on a mistake would teach little if its solutions waited for weeks.
    practising = bool(assignment.mistake and not assignment.counts and variant.attempts)
    return Rules(
        closed=closed,
        attempt_limit=handout.attempt_limit,
        hints=assignment.hints_allowed and not closed,
        hint_note=_hint_note(handout, variant),
        marks_visible=True,
        solution=deadline.has_closed(now) or practising,
        onward=onward,
    )


def frame_for(variant: Variant, now: datetime) -> Frame:
    handout = variant.handout
    work, assignment = handout.work, handout.work.assignment
    course, deadline = assignment.course, deadline_of(work)
    set_now = places_of(work)
    item = next((h.item for h in set_now if h.item_id == handout.item_id), None) or handout.item
    is_open = not _closed(handout, deadline, now)
    return Frame(
        trail=(
            Link(course.title, course.get_absolute_url()),
            Link(assignment.title, assignment.get_absolute_url()),
        ),
        banner="assignments/_banner.html",
        context={
            "assignment": assignment,
            "course": course,
            "item": item,
            "handout": handout,
            "places": [h for h in set_now if not h.item.streak and not h.item.voided],
            "streak": streak_before(work, item, handout.number) if item.streak else None,
            "worth": item.possible / item.parts,
            "deadline": deadline,
            "is_open": is_open,
            "is_late": deadline.is_late(now),
            "late_rate": deadline.rate_at(now),
            "withheld": is_withheld(deadline, work.is_sitting, now),
        },
        crowd=class_size(assignment) if assignment.is_quiz and is_open else 1,
    )


def _hint_note(handout: Handout, variant: Variant) -> str:
    if not (cost := handout.work.assignment.hint_cost):
        return ""
    if handout.item.streak:  # Only first answers count, and only with full marks.
        return "" if is_decided(variant) else "ends your streak"
    return f"costs {cost}%"


def _hidden(handout: Handout, deadline: Deadline, now: datetime, user_id: int) -> Closure | None:
    work, assignment = handout.work, handout.work.assignment
    if now < deadline.opens:
        opens = when(deadline.opens, assignment.course)
        return Closure(f"{assignment} opens on {opens}.", _overview(assignment))
    if assignment.is_quiz and not handout.replaced:
        if not work.started_at:
            return Closure("You have not started this quiz.", _overview(assignment))
        if _is_running(work, deadline, now):
            return None
    return closure_for(user_id, now, besides=None if handout.replaced else work)


def _closed(handout: Handout, deadline: Deadline, now: datetime) -> str:
    work, course = handout.work, handout.work.assignment.course
    if handout.replaced:
        return "Fresh numbers have taken this problem's place. What it earned still counts."
    if not work.assignment.is_quiz:
        return "" if deadline.accepts(now) else f"This closed on {when(deadline.closes, course)}."
    if _is_running(work, deadline, now):
        return ""
    if chose_to_hand_in(work, deadline):
        return "You have handed in this quiz."
    return "Time is up. Your saved answers were handed in."


def _is_running(work: Work, deadline: Deadline, now: datetime) -> bool:
    return work.is_sitting and deadline.accepts(now)


def _onward(handout: Handout, still_open: bool) -> tuple[Link, ...]:
    assignment = handout.work.assignment
    if not still_open:
        return (_overview(assignment),)
    if not assignment.is_quiz:
        # Which problem is next depends on the marks, so it is decided when the link is followed.
        url = f"{assignment_url('next', assignment.course_id, assignment.pk)}?after={handout.pk}"
    elif following := next_in_quiz(handout.work, after=handout.pk):
        url = reverse("sheets:problem", args=[following])
    else:
        return (_overview(assignment),)
    return Link("Next problem", url), _overview(assignment)


def _overview(assignment: Assignment) -> Link:
    title = "Quiz overview" if assignment.is_quiz else "All problems"
    return Link(title, assignment.get_absolute_url())
