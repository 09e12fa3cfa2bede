from django.core.management import call_command

from chainmark.celery import app
from chainmark.operations.tallies import forget_past_windows


@app.task
def tidy() -> None:
    forget_past_windows()
    call_command("clearsessions")
