"""The site as a WSGI application."""

import os

from django.core.wsgi import get_wsgi_application

from chainmark.processes import leave_with_parent, warm_up

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "chainmark.settings")

leave_with_parent()  # or this would keep the port from the next server
warm_up()
application = get_wsgi_application()
