"""A site on SQLite, whose database this process shares. Importable before Django is set up."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

import django

from tests.support.load.staging import unwind_when_terminated
from tests.support.site import Site

if TYPE_CHECKING:
    from benchmarks.timing.bench import Bench


@contextmanager
def running_bench(seed: int, workers: int = 2) -> Iterator[Bench]:
    unwind_when_terminated()
    os.environ.update(DATABASE_URL="", REDIS_URL="")
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
        site.serve("--workers", str(workers))
        os.environ.update(site.environment, DJANGO_SETTINGS_MODULE="chainmark.settings")
        django.setup()
        from benchmarks.timing.bench import Bench

        yield Bench(site, Random(seed))
