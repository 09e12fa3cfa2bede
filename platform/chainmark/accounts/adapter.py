from allauth.account.adapter import DefaultAccountAdapter
from django.http import HttpRequest

from chainmark.accounts.models import User, random_username


class Adapter(DefaultAccountAdapter):
    error_messages = {
        **DefaultAccountAdapter.error_messages,
        "email_taken": "There is already an account with this address. Sign in instead.",
        "enter_current_password": "That is not your current password.",
        "email_password_mismatch": "That address and password do not match an account.",
        "username_password_mismatch": "That username and password do not match an account.",
    }

    def populate_username(self, request: HttpRequest, user: User) -> None:
        user.username = user.username or random_username()

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return "accounts:profile"
