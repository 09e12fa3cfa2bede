import os
from argparse import ArgumentParser
from functools import partial
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from chainmark.celery import BULK, LIVE
from chainmark.jobs import consume, run_periodic_jobs
from chainmark.processes import keep_running


class Command(BaseCommand):
    help = "Mark queued submissions, and do bulk and periodic work."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--concurrency", type=int, default=min(os.cpu_count() or 1, 4), help="marking processes"
        )

    def handle(self, *, concurrency: int, **_: Any) -> None:
        if not settings.REDIS_URL:
            raise CommandError("Set REDIS_URL. Without it, `chainmark serve` does the marking.")
        if concurrency < 1:
            raise CommandError("--concurrency must be at least 1.")
        # Some broker failures end a Celery consumer, so none runs in the same process as the jobs.
        consumers = {
            f"{name} {number + 1}": partial(consume, queue)
            for name, queue in (("marking", LIVE), ("bulk", BULK))
            for number in range(concurrency)
        }
        keep_running({**consumers, "jobs": run_periodic_jobs})
