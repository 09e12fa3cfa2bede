"""The processes that `chainmark worker` runs. Importable before Django is set up."""

import multiprocessing
import os
import signal
import threading

import django

from chainmark.celery import BULK, app
from chainmark.jobs import start_jobs


def work(queue: str, *options: str) -> None:
    name = f"--hostname={queue}-{os.getpid()}@%h"
    chatter = ("--without-gossip", "--without-mingle", "--without-heartbeat")
    app.worker_main(["--quiet", "worker", f"--queues={queue}", name, *chatter, *options])


def work_in_background() -> None:
    """Bulk and periodic work have a process of their own, so they never delay a live mark."""
    django.setup()
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    start_jobs()
    work(BULK, "--pool=solo", "--prefetch-multiplier=1")


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
