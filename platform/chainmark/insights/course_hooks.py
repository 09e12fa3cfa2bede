import numpy as np
from django.db.models import QuerySet
from django.http import HttpRequest, QueryDict
from django.template.loader import render_to_string

from chainmark.courses.hooks import STAFF, Panel, Tab
from chainmark.courses.models import Enrolment
from chainmark.insights.board import Board
from chainmark.insights.filters import DashboardFilter
from chainmark.insights.mastery import RULE, habits_of, mastery_of
from chainmark.insights.scope import Scope
from chainmark.sheets.models import Snapshot, Variant

TABS = [Tab("insights", "Dashboard", "insights:overview", order=10, roles=STAFF)]


def home_panels(request: HttpRequest, member: Enrolment) -> list[Panel]:
    if not member.is_staff:
        return []
    filters = DashboardFilter(QueryDict(), member)
    filters.full_clean()
    board = Board(filters)
    context = {"findings": board.findings[:3], "course": member.course}
    ranking = render_to_string("insights/_ranking.html", context)
    board.release()
    return [Panel("insights/_home.html", {"ranking": ranking}, order=5)] if board.findings else []


def forget_students(seats: QuerySet[Enrolment]) -> None:
    """Simulated students' practice goes with their course. A real student's is their own."""
    simulated = seats.filter(is_simulated=True).values("user")
    practice = Variant.objects.filter(student__in=simulated, purpose="practice")
    snapshots = set(practice.values_list("snapshot", flat=True))
    practice.delete()
    Snapshot.objects.filter(pk__in=snapshots, variants=None).delete()


def person_panels(request: HttpRequest, staff: Enrolment, student: Enrolment) -> list[Panel]:
    """From this course and its term's practice only: their other courses are not this staff's."""
    trials = Scope(staff.course, Enrolment.objects.filter(pk=student.pk)).everything
    if not (student.is_student and len(trials)):
        return []
    history = trials.where(np.argsort(trials["began"], kind="stable"))
    context = {"mastery": mastery_of(history), "habits": habits_of(history), "rule": RULE}
    return [Panel("insights/_person.html", context, order=20)]
