"""The processes that `chainmark worker` runs. Importable before Django is set up."""

import gc
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from typing import Any

import django
from celery.signals import task_prerun
from django.db import close_old_connections

from chainmark.celery import BULK, app
from chainmark.jobs import BACKGROUND_NICENESS, start_jobs


def work(queue: str, *options: str) -> None:
    task_prerun.connect(_mend_connection)
    gc.freeze()  # as in wsgi.py
    name = f"--hostname={queue}-{os.getpid()}@%h"
    chatter = ("--without-gossip", "--without-mingle", "--without-heartbeat")
    app.worker_main(["--quiet", "worker", f"--queues={queue}", name, *chatter, *options])


def keep_running(target: Callable[[], None]) -> None:
    """Run `target` in a process of its own, and again whenever that dies, while this one lives."""

    def watch() -> None:
        while True:
            process = multiprocessing.get_context("spawn").Process(target=target, daemon=True)
            process.start()
            process.join()
            time.sleep(1)

    threading.Thread(target=watch, daemon=True).start()


def do_bulk_and_periodic_work() -> None:
    """These have a process of their own that yields the CPU, so they never delay a live mark."""
    os.nice(BACKGROUND_NICENESS)
    django.setup()
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    start_jobs()
    work(BULK, "--pool=solo", "--prefetch-multiplier=1")


def _mend_connection(task: Any, **_: object) -> None:
    """Celery keeps a connection for many tasks, even one that a database restart has broken."""
    if not task.request.is_eager:
        close_old_connections()


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
