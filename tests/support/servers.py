"""Redis and PostgreSQL servers of the tests' own, on loopback."""

import os
import shutil
import signal
import subprocess
import tempfile
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Self

import psycopg
import redis

from tests.support.programs import free_port, require, wait_until


class Server(ABC):
    """Keeps its port and folder across `stop` and `start`."""

    stop_signal = signal.SIGTERM
    run_as: dict[str, Any] = {}
    url: str

    def __init__(self) -> None:
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="chainmark-server-"))

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    def start(self) -> None:
        log = self.folder / "log"
        with log.open("a") as output:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, stdout=output, stderr=output, **self.run_as
            )
        wait_until(lambda: self.process.poll() is not None or self.answers(), self.url)
        assert self.process.poll() is None, log.read_text()

    def stop(self) -> None:
        self.process.send_signal(self.stop_signal)
        self.process.wait(30)

    @abstractmethod
    def command(self) -> list[str]: ...

    @abstractmethod
    def answers(self) -> bool: ...


class Redis(Server):
    """Saves nothing, so it comes back empty."""

    def __init__(self) -> None:
        self.program = require("redis-server", "valkey-server")
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def command(self) -> list[str]:
        return [self.program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def answers(self) -> bool:
        try:
            with redis.Redis.from_url(self.url) as client:
                return bool(client.ping())
        except redis.ConnectionError:
            return False


class Postgres(Server):
    stop_signal = signal.SIGINT

    def __init__(self, durable: bool = False) -> None:
        self.flushing = [] if durable else ["-F"]
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        initdb = Path(require("initdb", folders=debian)).resolve()
        super().__init__()
        self.programs = initdb.parent
        self.url = f"postgresql://postgres@127.0.0.1:{self.port}/postgres"
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            self.run_as = {"user": "nobody"}
            shutil.chown(self.folder, "nobody")
        options = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale"]
        subprocess.run(
            [initdb, "--no-sync", *options, "data"],
            cwd=self.folder,
            check=True,
            stdout=subprocess.DEVNULL,
            **self.run_as,
        )

    def command(self) -> list[str]:
        address = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        return [str(self.programs / "postgres"), "-D", "data", *self.flushing, *address]

    def answers(self) -> bool:
        try:
            psycopg.connect(self.url).close()
        except psycopg.OperationalError:
            return False
        return True
