"""The long-lived processes that serve and mark."""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from importlib import import_module
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import NoReturn

import django
from django.conf import settings

logger = logging.getLogger(__name__)


def keep_running(targets: dict[str, Callable[[], None]]) -> NoReturn:
    """Run each target in a process of its own, and again whenever that ends."""

    def start(name: str) -> BaseProcess:
        # When this process exits, Python asks its daemons to stop and waits for them.
        process = multiprocessing.get_context("spawn").Process(
            target=targets[name], name=name, daemon=True
        )
        process.start()
        return process

    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: sys.exit())
    running = [start(name) for name in targets]
    while True:
        wait([process.sentinel for process in running])
        time.sleep(1)
        for place, process in enumerate(running):
            if not process.is_alive():
                logger.warning("The %s process ended, and is starting again.", process.name)
                running[place] = start(process.name)


def warm_up() -> None:
    """Set Django up, and load what a student would otherwise wait for."""
    gc.disable()  # It all lives for good, so the collector can skip it, now and later.
    django.setup()
    import_module(settings.ROOT_URLCONF)
    import_module("sympy")
    gc.freeze()
    gc.set_threshold(10_000)  # Most of a request's objects are gone before this many are made.
    gc.enable()


def leave_with_parent() -> None:
    """Even one that is killed, and so cannot tell its children to stop."""

    def watch(parent: BaseProcess) -> None:
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)

    if parent := multiprocessing.parent_process():
        threading.Thread(target=watch, args=(parent,), daemon=True).start()
