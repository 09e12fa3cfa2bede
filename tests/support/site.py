"""The real `chainmark` command, run as processes with a data folder of their own."""

import os
import re
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, Self

import requests

from tests.support.programs import wait_until

CHAINMARK = [sys.executable, str(Path(__file__).parents[2] / "manage.py")]


class Process(subprocess.Popen[bytes]):
    log: Path


class Site:
    def __init__(
        self, folder: Path, command: Sequence[str] = CHAINMARK, **environment: str
    ) -> None:
        self.folder, self.command = folder, command
        self.processes: list[Process] = []
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("DJANGO_")}
        self.environment = inherited | {"CHAINMARK_DATA": str(folder / "data")} | environment

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        while self.processes:
            process = self.processes.pop()
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def run(self, *arguments: str, timeout: int = 120) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [*self.command, *arguments],
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=timeout,
        )

    def start(self, *arguments: str, **environment: str) -> Process:
        """A process in a group of its own. Its output is in the file `process.log`."""
        with NamedTemporaryFile(
            dir=self.folder, prefix=arguments[0], suffix=".log", delete=False
        ) as output:
            process = Process(
                [*self.command, *arguments],
                env=self.environment | environment,
                cwd=self.folder,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        process.log = Path(output.name)
        self.processes.append(process)
        return process

    def serve(self, *options: str) -> Process:
        """Sets `url`, and `links` to the one-time links printed, by their titles."""
        server = self.start("serve", "--port", "0", "--workers", "1", *options)
        ready = lambda: "Ctrl+C" in server.log.read_text()  # noqa: E731
        wait_until(lambda: ready() or server.poll() is not None, "the server", seconds=180)
        printed = server.log.read_text()
        assert ready(), printed
        self.url = str(re.findall(r"running at (\S+)/", printed)[0])
        self.links = dict(re.findall(r"^  (.+?) +(http\S+)$", printed, re.MULTILINE))
        return server


class Visitor(requests.Session):
    """Someone using a running site over HTTP."""

    def __init__(self, site: Site) -> None:
        super().__init__()
        self.site, self.trust_env = site, False

    def open(self, url: str, **options: Any) -> requests.Response:
        return self.get(self._full(url), timeout=60, **options)

    def submit(
        self, url: str, fields: Mapping[str, object] | None = None, **options: Any
    ) -> requests.Response:
        fields = {"csrfmiddlewaretoken": self.cookies["csrftoken"], **(fields or {})}
        return self.post(self._full(url), fields, timeout=60, **options)

    def enter(self, link: str, fields: Mapping[str, object] | None = None) -> requests.Response:
        self.open(link)
        return self.submit(link, fields)

    def _full(self, url: str) -> str:
        return self.site.url + url if url.startswith("/") else url
