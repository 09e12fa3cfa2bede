"""The Celery consumers that `chainmark worker` runs. Importable before Django is set up."""

import os

from celery.signals import task_prerun
from django.db import close_old_connections

from chainmark.celery import BULK, LIVE, app
from chainmark.jobs import BACKGROUND_NICENESS
from chainmark.processes import leave_with_parent, warm_up


def do_live_work(concurrency: int) -> None:
    _consume(LIVE, "--pool=prefork", f"--concurrency={concurrency}")


def do_bulk_work() -> None:
    """It yields the CPU, so it never delays a live mark."""
    os.nice(BACKGROUND_NICENESS)
    _consume(BULK, "--pool=solo", "--prefetch-multiplier=1")


def _consume(queue: str, *options: str) -> None:
    leave_with_parent()
    warm_up()
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks, which only slow a start
    task_prerun.connect(_mend_connection)
    name = f"--hostname={queue}-{os.getpid()}@%h"
    chatter = ("--without-gossip", "--without-mingle", "--without-heartbeat")
    app.worker_main(["--quiet", "worker", f"--queues={queue}", name, *chatter, *options])


def _mend_connection(**_: object) -> None:
    """Celery keeps a connection for many tasks, even one that a database restart has broken."""
    close_old_connections()
