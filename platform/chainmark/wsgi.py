"""The site as a WSGI application."""

import gc
import os
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

from chainmark.processes import leave_with_parent

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "chainmark.settings")

leave_with_parent()  # or this would keep the port from the next server
application = get_wsgi_application()
# Loaded now, so that no student waits for it. It lives for good, so the collector can skip it.
import_module(settings.ROOT_URLCONF)
gc.freeze()
