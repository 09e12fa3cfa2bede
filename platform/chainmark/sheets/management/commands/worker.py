import os
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from chainmark.celery import LIVE
from chainmark.workers import do_bulk_and_periodic_work, keep_running, work


class Command(BaseCommand):
    help = "Mark queued submissions. A second process does bulk and periodic work."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--concurrency", type=int, default=min(os.cpu_count() or 1, 4), help="marking processes"
        )

    def handle(self, *, concurrency: int, **_: Any) -> None:
        if not settings.REDIS_URL:
            raise CommandError("Set REDIS_URL. Without it, `chainmark serve` does the marking.")
        if concurrency < 1:
            raise CommandError("--concurrency must be at least 1.")
        keep_running(do_bulk_and_periodic_work)
        work(LIVE, "--pool=prefork", f"--concurrency={concurrency}")
