"""The real `chainmark` command, run as processes with a data folder of their own."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import requests

from tests.support.programs import wait_until

CHAINMARK = [sys.executable, str(Path(__file__).parents[2] / "manage.py")]


class Site:
    def __init__(self, folder, command=CHAINMARK, **environment):
        self.folder, self.command, self.processes = folder, command, []
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("DJANGO_")}
        self.environment = inherited | {"CHAINMARK_DATA": str(folder / "data")} | environment

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def run(self, *arguments):
        return subprocess.run(
            [*self.command, *arguments],
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=120,
        )

    def start(self, *arguments):
        """A process in a group of its own. Its output is in the file `process.log`."""
        log = self.folder / f"{arguments[0]}-{len(self.processes)}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                [*self.command, *arguments],
                env=self.environment,
                cwd=self.folder,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        process.log = log
        self.processes.append(process)
        return process

    def serve(self, *options):
        """Sets `url`, and `links` to the one-time links printed, by their titles."""
        server = self.start("serve", "--port", "0", "--workers", "1", *options)
        ready = lambda: "Ctrl+C" in server.log.read_text()  # noqa: E731
        wait_until(lambda: ready() or server.poll() is not None, "the server", seconds=180)
        printed = server.log.read_text()
        assert ready(), printed
        self.url = re.search(r"running at (\S+)/", printed)[1]
        self.links = dict(re.findall(r"^  (.+?) +(http\S+)$", printed, re.MULTILINE))
        return server


class Visitor(requests.Session):
    """Someone using a running site over HTTP."""

    def __init__(self, site):
        super().__init__()
        self.site, self.trust_env = site, False

    def open(self, url, **options):
        return self.get(self._full(url), timeout=60, **options)

    def submit(self, url, fields=None, **options):
        fields = {"csrfmiddlewaretoken": self.cookies["csrftoken"], **(fields or {})}
        return self.post(self._full(url), fields, timeout=60, **options)

    def enter(self, link, fields=None):
        self.open(link)
        return self.submit(link, fields)

    def _full(self, url):
        return self.site.url + url if url.startswith("/") else url
