from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import cache_control
from django.views.decorators.http import etag

from chainmark.pages.font import small_font
from chainmark.pages.menu import menu


@login_not_required
def home(request: HttpRequest) -> HttpResponse:
    if entries := menu(request):
        return redirect(entries[0].url)
    return render(request, "pages/welcome.html")


@login_not_required
@cache_control(public=True, max_age=30 * 24 * 3600)
@etag(lambda _: small_font().stem)  # a browser asks again whenever its cookies have changed
def maths_font(request: HttpRequest) -> HttpResponse:
    return HttpResponse(small_font().read_bytes(), content_type="font/woff")
