from django.contrib.auth.hashers import Argon2PasswordHasher


class Argon2id(Argon2PasswordHasher):
    """OWASP's parameters: a whole class can sign in at once, which Django's would not allow."""

    memory_cost = 19 * 1024
    time_cost = 2
    parallelism = 1
