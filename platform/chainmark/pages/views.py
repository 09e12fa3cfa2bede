from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from chainmark.pages.menu import menu


@login_not_required
def home(request: HttpRequest) -> HttpResponse:
    if entries := menu(request):
        return redirect(entries[0].url)
    return render(request, "pages/welcome.html")
