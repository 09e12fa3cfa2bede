"""Django's database sessions and allauth's backend, with the two look-ups that every request
makes prepared."""

from allauth.account.auth_backends import AuthenticationBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.utils import timezone

from chainmark.accounts.models import User
from chainmark.prepared import Prepared, Slot

_SESSION = Prepared(lambda: Session.objects.filter(session_key=Slot("key")))
_USER = Prepared(lambda: User.objects.filter(pk=Slot("id"), is_active=True))


class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Session | None:
        key = self.session_key or ""
        session = _SESSION.first(key=key) if key.isalnum() else None
        if session and session.expire_date > timezone.now():
            return session
        self._session_key = None
        return None


class Backend(AuthenticationBackend):
    def get_user(self, user_id: int) -> User | None:
        return _USER.first(id=user_id)
