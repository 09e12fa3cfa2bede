"""Django's settings, taken from the environment. docs/deployment.md lists the variables."""

import os
import ssl
from urllib.parse import unquote, urlsplit

from csp.constants import NONE, SELF

from chainmark import environment
from chainmark.pages import static_files
from chainmark.sso.provider import provider_settings

DATA_FOLDER = environment.data_folder()
SECRET_KEY = environment.secret_key(DATA_FOLDER)
DEBUG = False

SITE_URL = environment.site_url()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if SITE_URL:
    ALLOWED_HOSTS.append(urlsplit(SITE_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
if SITE_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = urlsplit(SITE_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # HSTS for subdomains, and preloading, bind a whole domain: that is for its owner to decide.
    # W003 looks for Django's CSRF middleware by name, and misses our subclass.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021", "security.W003"]
PROXIES = environment.proxies(behind_tls=SITE_URL.startswith("https:"))

INSTALLED_APPS = [
    # Each may import only those before it. pyproject.toml holds them to that.
    "chainmark.pages",
    "chainmark.accounts",
    "chainmark.web",
    "chainmark.sheets",
    "chainmark.courses",
    "chainmark.assignments",
    "chainmark.inspector",
    "chainmark.insights",
    "chainmark.gradebook",
    "chainmark.questions",
    "chainmark.practice",
    "chainmark.authoring",
    "chainmark.course_files",
    "chainmark.api",
    "chainmark.lti",
    "chainmark.sso",
    "chainmark.operations",
    "allauth",
    "allauth.account",
    # Installed with or without OpenID Connect, so that every site has the same tables.
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "chainmark.pages.csrf.CsrfMiddleware",
    "chainmark.pages.resubmission.ResubmissionMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "chainmark.accounts.access.SignInRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "chainmark.web.rate_limits.RateLimitMiddleware",
    "chainmark.web.wrong_method.explain_wrong_method",
]
ROOT_URLCONF = "chainmark.urls"
# In bytes. The server refuses a longer body unread, except at the URLs named below.
DATA_UPLOAD_MAX_MEMORY_SIZE = 2_500_000
LARGE_UPLOADS = {"courses:roster": 20_000_000, "gradebook:upload_marks": 20_000_000}
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000  # each cell of the largest sheet is a field
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "object-src": [NONE],
    }
}

DATABASES = {"default": environment.database(DATA_FOLDER)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
# Each process has its own, so nothing that others must see belongs in it.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 10_000},
    },
    # Django's `{% cache %}` tag uses this one, so that it never crowds out the rate limits.
    "template_fragments": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "LOCATION": "fragments",
        "OPTIONS": {"MAX_ENTRIES": 1000},
    },
}
TIME_ZONE = "UTC"
USE_I18N = False

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["chainmark.pages.tags"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
FORM_RENDERER = "chainmark.pages.forms.Renderer"

STATIC_URL = f"/static/{static_files.edition(static_files.APPS)}/"
STATICFILES_DIRS = [("fonts", static_files.FONTS)]
WHITENOISE_USE_FINDERS = True
WHITENOISE_IMMUTABLE_FILE_TEST = "^/static/"

AUTH_USER_MODEL = "accounts.User"
SESSION_ENGINE = "chainmark.accounts.sessions"
AUTHENTICATION_BACKENDS = ["chainmark.accounts.sessions.Backend"]
PASSWORD_HASHERS = ["chainmark.accounts.hashers.Argon2id"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"

ACCOUNT_ADAPTER = "chainmark.sso.admission.AccountAdapter"
ACCOUNT_FORMS = {
    "login": "chainmark.accounts.forms.SignInForm",
    "signup": "chainmark.accounts.forms.SignUpForm",
    "change_password": "chainmark.accounts.forms.ChangePasswordForm",
    "set_password": "chainmark.accounts.forms.SetPasswordForm",
    "reset_password": "chainmark.accounts.forms.ResetPasswordForm",
    "reset_password_from_key": "chainmark.accounts.forms.ResetPasswordKeyForm",
}
ACCOUNT_LOGIN_METHODS = {"email", "username"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_SIGNUP_FORM_CLASS = "chainmark.accounts.signup.NameForm"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[Chainmark] "
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False  # or anyone could have the site write to a stranger
ACCOUNT_PRESERVE_USERNAME_CASING = False
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_USER_DISPLAY = str
# allauth counts in one process's cache. web/rate_limits.py counts across all of them.
ACCOUNT_RATE_LIMITS = False

_sso = provider_settings(os.environ)
SSO_NAME, SSO_REQUIRED, SIGN_UP_OPEN = _sso["SSO_NAME"], _sso["SSO_REQUIRED"], _sso["SIGN_UP_OPEN"]
SOCIALACCOUNT_PROVIDERS = _sso["SOCIALACCOUNT_PROVIDERS"]
SOCIALACCOUNT_ADAPTER = "chainmark.sso.adapter.Adapter"
SOCIALACCOUNT_EMAIL_AUTHENTICATION = False
SOCIALACCOUNT_EMAIL_REQUIRED = False
SOCIALACCOUNT_REQUESTS_TIMEOUT = 3

_smtp = environment.service_url("CHAINMARK_SMTP_URL", "smtp://user:password@host:587", "smtps")
MAIL_ENABLED = bool(_smtp)
if _smtp:
    EMAIL_HOST = _smtp.hostname
    EMAIL_USE_SSL = _smtp.scheme == "smtps"
    EMAIL_PORT = _smtp.port or (465 if EMAIL_USE_SSL else 587)
    EMAIL_HOST_USER = unquote(_smtp.username or "")
    EMAIL_HOST_PASSWORD = unquote(_smtp.password or "")
    EMAIL_USE_TLS = bool(EMAIL_HOST_USER) and not EMAIL_USE_SSL
    EMAIL_TIMEOUT = 10
else:
    EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
_host = urlsplit(SITE_URL).hostname or "localhost"
DEFAULT_FROM_EMAIL = os.environ.get("CHAINMARK_MAIL_FROM") or f"chainmark@{_host}"

_redis = environment.service_url("REDIS_URL", "redis://:password@host:6379/0", "rediss")
REDIS_URL = _redis.geturl() if _redis else ""
if _redis and _redis.scheme == "rediss":
    # Celery would otherwise accept any certificate.
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
BULK_IN_BACKGROUND = True
JOBS_IN_SERVER = not REDIS_URL  # with Redis, the workers run the periodic jobs
CELERY_BROKER_URL = REDIS_URL or "memory://"
CELERY_BROKER_TRANSPORT_OPTIONS = {
    "socket_connect_timeout": 1,
    "socket_timeout": 2,
    "max_retries": 0,
    # Periodic jobs pick up what a worker drops, so Redis need not track what each one holds.
    "ack_emulation": False,
}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_DEFAULT_QUEUE = "live"
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
# Without this, each task opens a new database connection.
CELERY_DB_REUSE_MAX = 1000

# In seconds. Several processes may run a job at once, so each must be safe to run twice.
PERIODIC_JOBS = {
    "chainmark.accounts.tasks.send_outbox": {"every": 60},
    "chainmark.web.tasks.tidy": {"every": 3600},
    "chainmark.sheets.tasks.pick_up_unmarked": {"every": 3},
    "chainmark.courses.tasks.send_invitations": {"every": 60},
    "chainmark.courses.tasks.discard_old_uploads": {"every": 3600},
    "chainmark.assignments.tasks.close_quizzes": {"every": 1},
    "chainmark.assignments.tasks.draw_ahead": {"every": 5},
    "chainmark.insights.tasks.roll_up_marks": {"every": 10},
    "chainmark.insights.tasks.sweep_marks": {"every": 300},
    "chainmark.gradebook.tasks.resume_regrades": {"every": 30},
    # Its first rounds are costly, and would slow a start.
    "chainmark.practice.tasks.restock": {"every": 5, "first_after": 10},
    "chainmark.authoring.tasks.pick_up_stalled_sets": {"every": 60},
    "chainmark.authoring.tasks.check_saved_templates": {"every": 60},
    # An LMS is called only from these, where one that hangs cannot hold up the bulk queue.
    "chainmark.lti.tasks.find_changed_scores": {"every": 10},
    "chainmark.lti.tasks.call_platforms": {"every": 3},
    "chainmark.lti.tasks.forget_launches": {"every": 600},
    "chainmark.operations.tasks.retry_failed_practice": {"every": 3600},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "chainmark.web.logs.Redacting",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # A refused request is not news, and its path may hold a one-time link.
    "loggers": {"django.request": {"level": "ERROR"}, "django.security.csrf": {"level": "ERROR"}},
}
