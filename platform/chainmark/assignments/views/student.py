from collections.abc import Sequence

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from chainmark.assignments import quizzes, slip_days
from chainmark.assignments.admission import code_refusal, network_refusal
from chainmark.assignments.agenda import AgendaItem, agenda
from chainmark.assignments.aids import closure_for
from chainmark.assignments.breakdown import ProblemGrade, breakdown
from chainmark.assignments.handout_queries import next_in_quiz
from chainmark.assignments.handouts import complete, next_in_streak, work_of
from chainmark.assignments.models import Assignment, Work
from chainmark.assignments.quiz_start import QuizError, may_start, start_quiz
from chainmark.assignments.streaks import is_decided
from chainmark.assignments.timetable import deadline_of
from chainmark.assignments.views.lookups import TAB, get_assignment
from chainmark.courses.access import get_student
from chainmark.courses.layout import course_page
from chainmark.courses.models import Enrolment
from chainmark.pages.resubmission import idempotent
from chainmark.sheets.permissions import closed_page


def assignment_list(request: HttpRequest, student: Enrolment) -> HttpResponse:
    context = {
        "agenda": agenda(student, timezone.now()),
        "slip_balance": slip_days.balance_of(student),
    }
    return course_page(request, student, "assignments/agenda.html", context, TAB)


def detail(request: HttpRequest, student: Enrolment, assignment: Assignment) -> HttpResponse:
    now, work = timezone.now(), work_of(assignment, student)
    if work.is_sitting:
        quizzes.settle(work, deadline_of(work), now)
    if not work.is_sitting and (closure := closure_for(student.user_id or 0, now, besides=work)):
        return closed_page(request, closure)
    # A sitting lacks an item that has been restored since it began.
    if now >= assignment.opens_at and (work.is_sitting or not assignment.is_quiz):
        complete([work])
    grade, lines = breakdown(assignment, student, now)
    # A quiz's problems are shown only once its clock has run, in this sitting or an earlier one.
    shown = now >= assignment.opens_at and (work.has_sat or not assignment.is_quiz)
    unanswered = sum(not line.is_answered for line in lines if not line.item.voided)
    context = {
        "assignment": assignment,
        "work": work,
        "entry": AgendaItem(assignment, grade, now),
        "grade": grade,
        "deadline": grade.deadline,
        "lines": lines if shown else [],
        "problem_count": sum(not line.item.voided for line in lines),
        "has_streak": any(line.item.streak for line in lines),
        "is_open": grade.deadline.accepts(now),
        "may_start": may_start(work, grade.deadline, now),
        "late_rate": grade.deadline.rate_at(now),
        "is_begun": bool(work.started_at) or any(line.is_opened for line in lines),
        "unanswered": unanswered,
        "has_more": not all(line.finished for line in lines),
        "seconds_left": (grade.deadline.ends - now).total_seconds(),
        "time_to_sit": grade.deadline.time_to_sit(now),
    }
    if assignment.is_quiz:
        context["elsewhere"] = network_refusal(work, request)
    elif balance := slip_days.balance_of(student):
        context |= {"slip_balance": balance, "slip_choices": slip_days.choices(work, balance, now)}
    return course_page(request, student, "assignments/work.html", context, TAB)


@require_safe
def next_problem(request: HttpRequest, course_id: int, assignment_id: int) -> HttpResponse:
    """Go to the first unfinished problem, or the next one `after` a variant, or one `item`."""
    student = get_student(request, course_id)
    assignment, now = get_assignment(student, assignment_id), timezone.now()
    work = work_of(assignment, student)
    if now < assignment.opens_at or (assignment.is_quiz and not work.is_sitting):
        return redirect(assignment)
    complete([work])
    lines = breakdown(assignment, student, now).lines
    if item := request.GET.get("item"):
        wanted = [line for line in lines if str(line.item.pk) == item]
    else:
        wanted = [line for line in _after(lines, request.GET.get("after")) if not line.finished]
    if not wanted or not (variant := wanted[0].variant):
        return redirect(assignment)
    if wanted[0].item.streak and not wanted[0].finished:
        variant = next_in_streak(work, wanted[0].item, now).variant
    return redirect(variant)


@idempotent
@require_POST
def start(request: HttpRequest, course_id: int, assignment_id: int) -> HttpResponse:
    student = get_student(request, course_id)
    assignment = get_assignment(student, assignment_id)

    def refusal(work: Work) -> str:
        return network_refusal(work, request) or code_refusal(work, request.POST.get("code", ""))

    try:
        work = start_quiz(assignment, student, refusal)
    except QuizError as error:
        messages.error(request, str(error))
        return redirect(assignment)
    if work.is_sitting and (first := next_in_quiz(work)):
        return redirect("sheets:problem", first)
    return redirect(assignment)


@require_POST
def hand_in(request: HttpRequest, course_id: int, assignment_id: int) -> HttpResponse:
    student = get_student(request, course_id)
    assignment = get_assignment(student, assignment_id)
    quizzes.hand_in(work_of(assignment, student))
    return redirect(assignment)


def _after(lines: Sequence[ProblemGrade], variant_id: str | None) -> Sequence[ProblemGrade]:
    """The lines after this variant's. Once a variant is decided, its streak carries on."""
    for place, line in enumerate(lines):
        for variant in (line.variant, *line.earlier):
            if variant and str(variant.pk) == variant_id:
                played = line.item.streak and (variant.solution_seen_at or is_decided(variant))
                carry_on = variant != line.variant or played
                return lines[place if carry_on else place + 1 :]
    return lines
