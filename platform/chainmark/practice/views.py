from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

import exercises
from chainmark.accounts.access import signed_in
from chainmark.practice.choosing import next_scenario, variant_for
from chainmark.practice.progress import Progress, progress_of
from chainmark.sheets.rules import aid


@aid
def topics(request: HttpRequest) -> HttpResponse:
    progress = progress_of(signed_in(request))
    by_topic: dict[str, list[Progress]] = {}
    for scenario in progress:
        by_topic.setdefault(scenario.template.topic, []).append(scenario)
    context = {
        "topics": list(by_topic.items()),
        "kinds": len(progress),
        "kinds_solved": sum(scenario.solved > 0 for scenario in progress),
        "solved": sum(scenario.solved for scenario in progress),
        "unaided": sum(scenario.unaided for scenario in progress),
    }
    return render(request, "practice/topics.html", context)


@require_POST
@aid
def start(request: HttpRequest, scenario: str) -> HttpResponse:
    if scenario not in exercises.scenarios():
        raise Http404
    return redirect(variant_for(signed_in(request), scenario))


@require_POST
@aid
def next_problem(request: HttpRequest) -> HttpResponse:
    student = signed_in(request)
    return redirect(variant_for(student, next_scenario(progress_of(student)).template.id))
