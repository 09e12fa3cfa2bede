"""The administrator's pages for a student's request to see or erase their data."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from chainmark.accounts.access import administrator
from chainmark.operations import people, personal_data
from chainmark.sheets.models import Submission


@require_safe
@never_cache
def find(request: HttpRequest) -> HttpResponse:
    administrator(request)
    sought = request.GET.get("q", "")
    found = people.search(sought, by_name=True)
    context = {"sought": sought, "found": found, "more": len(found) >= people.MAX_FOUND}
    return render(request, "operations/find.html", context)


@require_POST
@never_cache
def export(request: HttpRequest, handle: str) -> HttpResponse:
    person = _person(request, handle)
    name = content_disposition_header(True, f"chainmark-{person.handle}.json")
    return HttpResponse(
        personal_data.export(person),
        content_type="application/json",
        headers={"Content-Disposition": name},
    )


@never_cache
def erase(request: HttpRequest, handle: str) -> HttpResponse:
    person = _person(request, handle)
    obstacle = personal_data.obstacle(person)
    if request.POST.get("sure") and not obstacle:
        personal_data.erase(person, by=administrator(request))
        messages.success(request, "The data is erased. Older backups still hold it.")
        return redirect("operations:find")
    sheets = personal_data.holdings(person).get(Submission, Submission.objects.none())
    context = {"person": person, "obstacle": obstacle, "sheets": sheets.count()}
    return render(request, "operations/erase.html", context)


def _person(request: HttpRequest, handle: str) -> people.Person:
    administrator(request)
    if not (person := people.by_handle(handle)):
        raise Http404
    return person
