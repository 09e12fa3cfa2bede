"""Finding and running the outside programs that some tests need."""

import os
import shutil
import socket
import time

import pytest


def require(*names, folders=()):
    """The program's path. Without it a test skips, except under CI, where it fails."""
    search = os.pathsep.join([os.environ["PATH"], *map(str, folders)])
    for name in names:
        if path := shutil.which(name, path=search):
            return path
    reason = f"{names[0]} is not installed"
    return pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, what, seconds=60):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return value
