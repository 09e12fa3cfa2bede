from datetime import timedelta

from django.utils import timezone

from chainmark.celery import app
from chainmark.sheets.marking import mark_pending
from chainmark.sheets.models import Submission

# Younger sheets are most likely on their way through the queue.
OVERDUE = timedelta(seconds=3)


@app.task
def mark_sheets(variant_id: int) -> None:
    mark_pending(variant_id)


@app.task
def pick_up_unmarked() -> None:
    """Mark what a lost prompt or a killed process left behind, without going through the broker."""
    overdue = Submission.objects.filter(
        marked_at=None, state=Submission.State.PENDING, received_at__lt=timezone.now() - OVERDUE
    )
    for variant_id in overdue.order_by("received_at").values_list("variant", flat=True)[:2000]:
        mark_pending(variant_id)
