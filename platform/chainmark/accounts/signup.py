"""What sign-up asks beyond allauth's fields. Apart from `forms`, as allauth imports it early."""

from django import forms
from django.http import HttpRequest

from chainmark.accounts.models import User


class NameForm(forms.Form):
    name = forms.CharField(
        label="Your name", max_length=200, widget=forms.TextInput({"autocomplete": "name"})
    )
    field_order = ["name", "email", "password1"]

    def signup(self, request: HttpRequest, user: User) -> None:
        user.name = self.cleaned_data["name"]
        user.save(update_fields=["name"])
