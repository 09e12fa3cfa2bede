"""The Celery app, and the two ways to give it work.

The database is the record and the queue only a prompt: whoever queues a task also has a periodic
job that picks up what a lost prompt left undone.
"""

from __future__ import annotations

import logging
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from celery import Celery, Task
from django.conf import settings
from django.db import close_old_connections, transaction
from kombu.exceptions import OperationalError

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "chainmark.settings")

LIVE, BULK = "live", "bulk"

app = Celery("chainmark")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()

logger = logging.getLogger(__name__)
_background = ThreadPoolExecutor(max_workers=1, thread_name_prefix=BULK)


def enqueue(task: Task[Any, Any], *arguments: object) -> None:
    """Work that someone is waiting for. Without Redis it runs here, once committed."""
    transaction.on_commit(lambda: _dispatch(task, arguments, LIVE))


def enqueue_bulk(task: Task[Any, Any], *arguments: object) -> None:
    """Long work, which must never delay a live mark."""
    transaction.on_commit(lambda: _dispatch(task, arguments, BULK))


def run_in_thread(task: Task[Any, Any], arguments: tuple[object, ...] = ()) -> None:
    """Run a task outside any request, where nothing else replaces a broken connection."""
    close_old_connections()
    task.apply(arguments)


def _dispatch(task: Task[Any, Any], arguments: tuple[object, ...], queue: str) -> None:
    if settings.REDIS_URL:
        try:
            task.apply_async(arguments, queue=queue)
        except OperationalError:
            logger.warning("The broker is down; %s waits to be picked up.", task.name)
    elif queue == BULK and settings.BULK_IN_BACKGROUND:
        _background.submit(run_in_thread, task, arguments)
    else:
        task.apply(arguments)
