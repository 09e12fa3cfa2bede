from allauth.socialaccount.providers.openid_connect import views as allauth
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from requests import RequestException

from chainmark.sso.adapter import SEPARATE, failure


@login_not_required
@require_POST
@never_cache
def begin(request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        response: HttpResponse = allauth.login(request, provider_id)
    except (RequestException, KeyError) as error:
        return failure(request, error, 502)
    if "Location" not in response:
        return response
    request.session[SEPARATE] = "separate" in request.POST
    # The content security policy would stop a form that is redirected off the site.
    return render(request, "sso/leaving.html", {"url": response["Location"]})


@login_not_required
def finish(request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        response: HttpResponse = allauth.callback(request, provider_id)
    except (RequestException, KeyError) as error:
        return failure(request, error, 502)
    return response
