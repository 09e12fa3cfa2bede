"""The processes that do background work. Importable before Django is set up."""

from __future__ import annotations

import os
import threading
import time
from multiprocessing.connection import Connection
from typing import Any

from celery import Task
from celery.signals import task_prerun
from django.conf import settings
from django.db import close_old_connections
from django.utils.module_loading import import_string

from chainmark.celery import BULK, app, background, run_in_thread
from chainmark.processes import lower_priority


def run_periodic_jobs() -> None:
    """Repeat the tasks in `settings.PERIODIC_JOBS`. They bypass the broker, so they outlast it."""
    lower_priority()
    _start_jobs()
    threading.Event().wait()


def run_server_background(bulk_tasks: Connection, with_jobs: bool) -> None:
    """Do the bulk tasks that web processes have no broker for, and perhaps the periodic jobs."""

    def take_task() -> None:
        name, arguments = bulk_tasks.recv()
        background(BULK).submit(run_in_thread, app.tasks[name], arguments)

    lower_priority()
    while bulk_tasks.poll():  # the sample class, which the jobs would slow
        take_task()
    if with_jobs:
        background(BULK).submit(_start_jobs)
    while True:
        take_task()


def consume(queue: str) -> None:
    """Do a Celery queue's tasks, one at a time."""
    if queue == BULK:
        lower_priority()
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks, which only slow a start
    task_prerun.connect(_mend_connection)
    options = [f"--queues={queue}", f"--hostname={queue}-{os.getpid()}@%h", "--pool=solo"]
    chatter = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", "--prefetch-multiplier=1", *options, *chatter])


def _mend_connection(**_: object) -> None:
    """Celery keeps a connection for many tasks, even one that a database restart has broken."""
    close_old_connections()


def _start_jobs() -> None:
    for name, timing in settings.PERIODIC_JOBS.items():
        # A thread each, so that a slow job holds up no other.
        task = import_string(name)
        threading.Thread(target=_repeat, args=[task], kwargs=timing, name=name, daemon=True).start()


def _repeat(task: Task[Any, Any], every: float, first_after: float = 0) -> None:
    time.sleep(first_after)
    while True:
        run_in_thread(task)
        time.sleep(every)
