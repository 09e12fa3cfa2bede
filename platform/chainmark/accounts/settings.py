"""How allauth signs people up and in."""

from typing import Any


def configure(settings: dict[str, Any]) -> None:
    forms = {
        "login": "SignInForm",
        "signup": "SignUpForm",
        "change_password": "ChangePasswordForm",
        "set_password": "SetPasswordForm",
        "reset_password": "ResetPasswordForm",
        "reset_password_from_key": "ResetPasswordKeyForm",
    }
    settings.update(
        ACCOUNT_ADAPTER="chainmark.accounts.adapter.Adapter",
        ACCOUNT_FORMS={page: f"chainmark.accounts.forms.{form}" for page, form in forms.items()},
        ACCOUNT_LOGIN_METHODS={"email", "username"},
        ACCOUNT_SIGNUP_FIELDS=["email*", "password1*"],
        ACCOUNT_SIGNUP_FORM_CLASS="chainmark.accounts.signup.NameForm",
        ACCOUNT_EMAIL_VERIFICATION="none",
        ACCOUNT_EMAIL_SUBJECT_PREFIX="[Chainmark] ",
        # Or anyone could have the site write to a stranger.
        ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS=False,
        ACCOUNT_PRESERVE_USERNAME_CASING=False,
        ACCOUNT_SESSION_REMEMBER=True,
        ACCOUNT_USER_DISPLAY=str,
        # allauth counts in one process's cache. operations/limits.py counts across all of them.
        ACCOUNT_RATE_LIMITS=False,
    )
