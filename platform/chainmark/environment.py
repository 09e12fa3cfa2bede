"""Settings that take some work to read from the environment."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
import platformdirs
from django.core.exceptions import ImproperlyConfigured


def data_folder() -> Path:
    chosen = os.environ.get("CHAINMARK_DATA") or platformdirs.user_data_dir("chainmark")
    folder = Path(chosen).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(
            f"cannot use {folder} as the data folder ({error.strerror}). Set CHAINMARK_DATA."
        ) from error
    return folder


def secret_key(folder: Path) -> str:
    if key := os.environ.get("CHAINMARK_SECRET_KEY"):
        return key
    path = folder / "secret-key"
    if not path.exists():
        # Written privately, then linked into place: processes that start together agree on one.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text().strip()


def site_url() -> str:
    url = os.environ.get("CHAINMARK_URL", "").rstrip("/")
    parts = urlsplit(url)
    if url and (parts.scheme not in ("http", "https") or not parts.hostname or parts.path):
        raise ImproperlyConfigured(
            f"CHAINMARK_URL must look like https://chainmark.example.edu, not {url!r}."
        )
    return url


def database(folder: Path) -> dict[str, Any]:
    if url := os.environ.get("DATABASE_URL"):
        if urlsplit(url).scheme not in ("postgres", "postgresql"):
            raise ImproperlyConfigured(
                "DATABASE_URL must start with postgresql://. Unset it to use SQLite."
            )
        return dict(dj_database_url.parse(url, conn_max_age=None, conn_health_checks=True))
    path = folder / "chainmark.sqlite3"
    if not path.exists():
        path.touch(mode=0o600)
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": path,
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # A writer waits its turn at BEGIN, where waiting cannot deadlock.
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        },
    }
