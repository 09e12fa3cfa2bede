"""Changes for the whole class: voiding an item, and regrading."""

from django.contrib import messages
from django.db.models import Count, F, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from chainmark.assignments import adjustments
from chainmark.assignments.safeguards import LowersGrades
from chainmark.courses.access import get_instructor
from chainmark.courses.filters import page_of
from chainmark.courses.layout import course_page
from chainmark.gradebook import regrades
from chainmark.gradebook.forms import ApplyForm, VoidForm
from chainmark.gradebook.models import Regrade
from chainmark.gradebook.tasks import advance_regrade
from chainmark.gradebook.views.grades import TAB, get_published
from chainmark.pages.forms import posted


def corrections(request: HttpRequest, course_id: int, assignment_id: int) -> HttpResponse:
    member = get_instructor(request, course_id)
    assignment = get_published(member, assignment_id)
    form, lowered = VoidForm(assignment, posted(request)), ""
    if form.is_valid():
        item, reason = form.items[form.cleaned_data["item"]], form.cleaned_data["reason"]
        try:
            if item.voided:
                adjustments.restore(member, item, reason, may_lower="may_lower" in request.POST)
                messages.success(request, f"“{item}” counts again.")
            else:
                adjustments.void(member, item, reason)
                messages.success(request, f"“{item}” is voided.")
        except LowersGrades as lowering:
            lowered = str(lowering)
        else:
            return redirect(request.path)
    context = {
        "assignment": assignment,
        "form": form,
        "lowered": lowered,
        "has_pools": any(item.pool for item in form.items.values()),
        "overrides": assignment.works.exclude(override=None).count(),
        "latest": Regrade.objects.filter(assignment=assignment).order_by("pk").last(),
    }
    return course_page(request, member, "gradebook/corrections.html", context, tab=TAB)


@require_POST
def start_regrade(request: HttpRequest, course_id: int, assignment_id: int) -> HttpResponse:
    member = get_instructor(request, course_id)
    regrade = regrades.begin_preview(get_published(member, assignment_id))
    advance_regrade(regrade.pk)
    return redirect(regrade)


def regrade(request: HttpRequest, course_id: int, regrade_id: int) -> HttpResponse:
    member = get_instructor(request, course_id)
    ours = Regrade.objects.filter(assignment__course=course_id).select_related("assignment")
    regrade = get_object_or_404(ours, pk=regrade_id)
    if request.headers.get("HX-Request") and not regrade.is_running:
        return HttpResponseClientRefresh()
    if "discard" in request.POST:
        regrades.discard_preview(regrade)
        return redirect("gradebook:corrections", course_id, regrade.assignment_id)
    form = ApplyForm(posted(request))
    if form.is_valid():
        regrades.begin_applying(regrade, member, **form.cleaned_data)
        advance_regrade(regrade.pk)
        return redirect(regrade)

    outcomes = regrade.outcomes.select_related("student")
    by_change = outcomes.order_by("-failed", F("after") - F("before"), "student__sort_key", "pk")
    context = {
        "regrade": regrade,
        "assignment": regrade.assignment,
        "form": form,
        "progress": regrades.progress(regrade),
        "count": outcomes.aggregate(
            up=Count("pk", filter=Q(after__gt=F("before"))),
            down=Count("pk", filter=Q(after__lt=F("before"))),
            unmarked=Count("pk", filter=Q(failed=True)),
        ),
        "page": page_of(request, by_change),
    }
    return course_page(request, member, "gradebook/regrade.html", context, tab=TAB)
