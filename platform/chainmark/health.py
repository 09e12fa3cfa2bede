"""Tells a load balancer whether the site is ready."""

from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from chainmark.accounts.models import User


@login_not_required
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    try:
        User.objects.exists()
    except Error:
        return JsonResponse({"database": "down"}, status=503)
    return JsonResponse({"database": "ok"})
