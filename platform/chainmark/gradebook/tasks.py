from datetime import timedelta

from django.utils import timezone

from chainmark.celery import app, enqueue_bulk
from chainmark.gradebook.models import Regrade
from chainmark.gradebook.regrades import step

STALLED_AFTER = timedelta(seconds=30)


def advance_regrade(regrade_id: int) -> None:
    """Set each of its lanes going. A lane that is going already comes to no harm."""
    regrade = Regrade.objects.filter(pk=regrade_id).first()
    for lane in regrade.running_lanes if regrade else ():
        enqueue_bulk(advance_lane, regrade_id, lane, lane=lane)


@app.task
def advance_lane(regrade_id: int, lane: int) -> None:
    """One step, then to the back of the queue, so that other bulk work gets its turn."""
    if step(regrade_id, lane):
        enqueue_bulk(advance_lane, regrade_id, lane, lane=lane)


@app.task
def resume_regrades() -> None:
    running = Regrade.objects.filter(state__in=[Regrade.State.CHECKING, Regrade.State.APPLYING])
    for regrade in running.filter(advanced_at__lt=timezone.now() - STALLED_AFTER):
        advance_regrade(regrade.pk)
