from datetime import timedelta

from django.utils import timezone

from chainmark.authoring.library import check_saved
from chainmark.authoring.models import PaperSet
from chainmark.authoring.papers import draw_papers
from chainmark.celery import app, enqueue_bulk

STALLED = timedelta(minutes=1)


@app.task
def check_saved_templates() -> None:
    check_saved()


@app.task
def draw_set(set_id: int) -> None:
    if papers := PaperSet.objects.filter(pk=set_id, drawing_at__isnull=False).first():
        draw_papers(papers)


@app.task
def pick_up_stalled_sets() -> None:
    now = timezone.now()
    stalled = PaperSet.objects.filter(drawing_at__lt=now - STALLED)
    for set_id in stalled.values_list("pk", flat=True):
        PaperSet.objects.filter(pk=set_id, drawing_at__isnull=False).update(drawing_at=now)
        enqueue_bulk(draw_set, set_id)
