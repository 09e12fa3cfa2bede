from django.core.management import call_command

from chainmark.celery import app
from chainmark.operations.failures import failed_practice, mark_again
from chainmark.operations.tallies import forget_past_windows


@app.task
def tidy() -> None:
    forget_past_windows()
    call_command("clearsessions")


@app.task
def retry_failed_practice() -> None:
    """No course's staff see these, so nobody else would once the grader is mended."""
    mark_again(failed_practice())
