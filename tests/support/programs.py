"""Finding and running the outside programs that some tests need."""

import os
import shutil
import socket
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

import pytest

T = TypeVar("T")


def require(*names: str, folders: Iterable[Path | str] = ()) -> str:
    """The program's path. Without it a test skips, except under CI, where it fails."""
    search = os.pathsep.join([os.environ["PATH"], *map(str, folders)])
    for name in names:
        if path := shutil.which(name, path=search):
            return path
    reason = f"{names[0]} is not installed"
    return pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def wait_until(
    condition: Callable[[], T], what: str, seconds: float = 60, pause: float = 0.05
) -> T:
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(pause)
    return value
