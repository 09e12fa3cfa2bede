"""Periodic work. Each app lists its own as `JOBS` in `periodic.py`."""

from __future__ import annotations

import os
import sys
import threading
import time
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from celery import Task

from chainmark.celery import run_in_thread
from chainmark.discovery import app_modules

BACKGROUND_NICENESS = 10


@dataclass(frozen=True)
class Job:
    """A task to repeat. Several processes may run it at once, so it must be safe to run twice."""

    task: Task[Any, Any]
    every: timedelta
    first_after: timedelta = timedelta(0)


def jobs() -> list[Job]:
    return [job for module in app_modules("periodic") for job in module.JOBS]


def start_jobs() -> None:
    """Repeat every job while this process lives. They bypass the broker, so they outlast it."""
    for job in jobs():
        # A thread each, so that a slow job holds up no other.
        threading.Thread(target=_repeat, args=(job,), name=job.task.name, daemon=True).start()


def _repeat(job: Job) -> None:
    if sys.platform == "linux":  # elsewhere this would slow the whole process, not one thread
        os.nice(BACKGROUND_NICENESS)
    time.sleep(job.first_after.total_seconds())
    while True:
        run_in_thread(job.task)
        time.sleep(job.every.total_seconds())
