"""Static files are served from the installed packages, so there is nothing to collect.

Their address holds a digest of them all. Browsers can then keep each for good, and an upgrade
never pairs a new page with an old script.
"""

from hashlib import sha256
from importlib.metadata import distribution, version
from pathlib import Path
from typing import Any

APPS = Path(__file__).parents[1]
# ziamath is installed only for the maths font that it carries.
CARRIERS = ("django-htmx", "ziamath")


def configure(settings: dict[str, Any]) -> None:
    settings.update(
        STATIC_URL=f"/static/{edition(APPS)}/",
        STATICFILES_DIRS=[("fonts", str(distribution("ziamath").locate_file("ziamath/fonts")))],
        WHITENOISE_USE_FINDERS=True,
        WHITENOISE_IMMUTABLE_FILE_TEST="^/static/",
    )


def edition(apps: Path) -> str:
    digest = sha256(" ".join(map(version, CARRIERS)).encode())
    for path in sorted(apps.glob("*/static/**/*.*")):
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()[:12]
