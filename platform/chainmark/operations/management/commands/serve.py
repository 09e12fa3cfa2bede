import os
import socket
from argparse import ArgumentParser
from functools import partial
from multiprocessing import Pipe
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError, connection

from chainmark.accounts.links import has_administrator, issue_link
from chainmark.celery import send_bulk_tasks_to
from chainmark.environment import is_loopback
from chainmark.jobs import run_server_background
from chainmark.operations.sample import add_samples
from chainmark.processes import keep_running
from chainmark.web import server

MIGRATION_LOCK = 0x636D  # any number that nothing else locks


class Command(BaseCommand):
    help = "Bring the database up to date and serve the site."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--sample", action="store_true", help="add simulated people, and print links for them"
        )
        parser.add_argument("--host", default="127.0.0.1", help="address to listen on")
        parser.add_argument("--port", type=int, default=8000, help="0 picks a free one")
        workers = min(os.cpu_count() or 1, 4)
        parser.add_argument("--workers", type=int, default=workers, help="web processes")

    def handle(self, *, sample: bool, host: str, port: int, workers: int, **_: Any) -> None:
        if workers < 1:
            raise CommandError("--workers must be at least 1.")
        if not (is_loopback(host) or settings.SITE_URL):
            raise CommandError(
                f"On {host}, passwords would cross the network unencrypted. Put the site behind "
                "a TLS proxy, and set CHAINMARK_URL to its https:// address."
            )
        listeners = _listen(host, port, workers)
        try:
            _migrate()
        except OperationalError as error:
            raise CommandError(f"Cannot use the database: {error}") from error
        # With Redis, the one background process only stands in while that is down.
        pipes = [Pipe(duplex=False) for _ in range(1 if settings.REDIS_URL else workers)]
        bulk_tasks, to_background = zip(*pipes, strict=True)
        send_bulk_tasks_to(to_background)
        welcome = partial(self._welcome, host, listeners[0].getsockname()[1], _links(sample))
        targets = {
            f"web {number}": partial(server.serve, listener, to_background)
            for number, listener in enumerate(listeners, 1)
        }
        for number, receiving in enumerate(bulk_tasks, 1):
            with_jobs = number == 1 and settings.JOBS_IN_SERVER
            targets[f"background {number}"] = partial(run_server_background, receiving, with_jobs)
        keep_running(targets, welcome)

    def _welcome(self, host: str, port: int, links: dict[str, str]) -> None:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        site = settings.SITE_URL or f"http://{f'[{host}]' if ':' in host else host}:{port}"
        lines = [f"Chainmark is running at {site}/", f"Its data is in {settings.DATA_FOLDER}", ""]
        if links:
            lines.append("Each of these links works once, within a day:")
            lines += [f"  {title:<18} {site}{path}" for title, path in links.items()]
            lines.append("")
        self.stdout.write("\n".join([*lines, "Press Ctrl+C to stop."]))
        self.stdout.flush()


def _migrate() -> None:
    if connection.vendor == "postgresql":
        # Machines that start together take turns. Closing the connection releases the lock.
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
    call_command("migrate", verbosity=0, interactive=False)


def _links(sample: bool) -> dict[str, str]:
    if sample:
        cast = add_samples()
        return {str(user): issue_link(user) for user in (cast.student, cast.instructor)}
    return {} if has_administrator() else {"Set up the site": issue_link(None)}


def _listen(host: str, port: int, workers: int) -> list[socket.socket]:
    """This process keeps the sockets, so a request waits in one while a web process restarts."""
    try:
        return server.listen(host, port, workers)
    except (OSError, OverflowError) as error:
        raise CommandError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another with --port."
        ) from error
