"""The `chainmark` command."""

import atexit
import gc
import io
import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    _spare_needless_work()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Problems and names hold letters that an ASCII locale could not print.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "chainmark.settings")
    try:
        # Django would hide a bad setting behind "Unknown command".
        from django.conf import settings

        settings.INSTALLED_APPS  # noqa: B018
    except ImproperlyConfigured as error:
        sys.exit(f"chainmark: {error}")
    execute_from_command_line()


def _spare_needless_work() -> None:
    """Together, a quarter of a short command."""
    # No matrix here is large enough to share between threads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports leave little garbage, and there is no use in looking for any on the way out.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
