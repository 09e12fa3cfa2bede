"""The Celery app, and the two ways to give it work.

The database is the record and the queue only a prompt: whoever queues a task also has a periodic
job that picks up what a lost prompt left undone.
"""

from __future__ import annotations

import logging
import os
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from multiprocessing.connection import Connection
from typing import Any

from celery import Celery, Task
from django.conf import settings
from django.db import close_old_connections, transaction
from kombu.exceptions import OperationalError
from redis import RedisError

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "chainmark.settings")

LIVE, BULK = "live", "bulk"

app = Celery("chainmark")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()

logger = logging.getLogger(__name__)
# After a failure the broker is left alone for this long, so that few requests wait on it.
BROKER_REST_SECONDS = 5
_broker_resting_until = 0.0
_bulk_pipes: Sequence[Connection] = ()


def enqueue(task: Task[Any, Any], *arguments: object) -> None:
    """Work that someone is waiting for. With no broker up it runs here, once committed."""
    transaction.on_commit(lambda: _dispatch(task, arguments, LIVE))


def enqueue_bulk(task: Task[Any, Any], *arguments: object, lane: int = 0) -> None:
    """Long work, which must never delay a live mark. Different lanes can run side by side."""
    transaction.on_commit(lambda: _dispatch(task, arguments, BULK, lane))


def is_queuing() -> bool:
    """Whether tasks go to a worker just now, rather than being done here."""
    return bool(settings.REDIS_URL) and time.monotonic() >= _broker_resting_until


def send_bulk_tasks_to(pipes: Sequence[Connection]) -> None:
    """With no broker up, long work goes down these pipes to the server's background processes."""
    global _bulk_pipes
    _bulk_pipes = pipes


def run_in_thread(task: Task[Any, Any], arguments: tuple[object, ...] = ()) -> None:
    """Run a task outside any request, where nothing else replaces a broken connection."""
    close_old_connections()
    _run_here(task, arguments)


def _dispatch(
    task: Task[Any, Any], arguments: tuple[object, ...], queue: str, lane: int = 0
) -> None:
    if is_queuing() and _queued(task, arguments, queue):
        return
    if queue == BULK and _bulk_pipes:
        _bulk_pipes[lane % len(_bulk_pipes)].send((task.name, arguments))
    elif queue == BULK and settings.BULK_IN_BACKGROUND:
        background(BULK).submit(run_in_thread, task, arguments)
    else:
        _run_here(task, arguments)


def _run_here(task: Task[Any, Any], arguments: tuple[object, ...]) -> None:
    try:
        task(*arguments)
    except Exception:
        if app.conf.task_eager_propagates:
            raise
        logger.exception("The task %s failed. A periodic job picks up what it left.", task.name)


def _queued(task: Task[Any, Any], arguments: tuple[object, ...], queue: str) -> bool:
    global _broker_resting_until
    try:
        task.apply_async(arguments, queue=queue)
    except (OperationalError, RedisError) as error:
        logger.warning("The broker is down, so this process does its own tasks: %s", error)
        _broker_resting_until = time.monotonic() + BROKER_REST_SECONDS
        return False
    return True


@cache
def background(name: str) -> ThreadPoolExecutor:
    """This process's one thread of that name."""
    return ThreadPoolExecutor(max_workers=1, thread_name_prefix=name)
