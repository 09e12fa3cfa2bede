from chainmark.accounts.links import issue_link
from tests.access import cast as who
from tests.access.table import Row


def prepare(cast):
    cast.link_token = issue_link(cast.users[who.STRANGER]).split("/")[2]


ROWS = [
    Row("home", who.ANYONE),
    Row("pages:font", who.ANYONE),
    Row("health", who.ANYONE),
    Row("account_login", who.ANYONE),
    Row("account_signup", who.ANYONE),
    Row("account_inactive", who.ANYONE),
    Row("account_reset_password", who.ANYONE),
    Row("account_reset_password_done", who.ANYONE),
    Row("account_reset_password_from_key", who.ANYONE, lambda cast: ["1", "no-such-key"]),
    Row("account_reset_password_from_key_done", who.ANYONE),
    Row("account_logout", who.ANYONE),
    Row("account_change_password", who.SIGNED_IN),
    Row("account_set_password", who.SIGNED_IN),
    Row("accounts:profile", who.SIGNED_IN, data={"name": "New", "email": "new@example.edu"}),
    Row("accounts:link", who.ANYONE, lambda cast: [cast.link_token]),
]
