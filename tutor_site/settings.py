"""Every setting that users may change comes from the environment; docs/deployment.md lists them."""

from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

from tutor_site import environment

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries static/ and templates/ inside this package; a checkout has them beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DATA_DIR = environment.data_dir()
SECRET_KEY = environment.secret_key(DATA_DIR)
DEBUG = environment.switch("MELIL_DEBUG", False)
DATABASES = {"default": environment.database(DATA_DIR)}
REDIS_URL = environment.redis_url()
JOB_LEASE_SECONDS = environment.count("MELIL_JOB_LEASE_SECONDS", 30)

_public = environment.address("MELIL_PUBLIC_URL", "https", "http")
PUBLIC_URL = f"{_public.scheme}://{_public.netloc}" if _public else ""
_other_hosts = [
    *([_public.hostname] if _public else []),
    *(["*"] if environment.switch("MELIL_ANY_HOST", False) else []),
    *environment.text(environment.NETWORK_HOSTS).split(),
]
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *_other_hosts]
THIS_COMPUTER_ONLY = not _other_hosts
if DEBUG and not THIS_COMPUTER_ONLY:
    raise ImproperlyConfigured(environment.NO_DEBUG)
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if _public else []
CSRF_FAILURE_VIEW = "tutor_site.reach.csrf_failure"
# Off unless asked for wherever others can reach the site, so that paid participants cannot rehearse.
GUEST_PRACTICE = environment.switch("MELIL_GUEST_PRACTICE", THIS_COMPUTER_ONLY)
# Per address and web process. A class or a campus shares one address, so this is generous.
STARTS_PER_MINUTE = environment.count("MELIL_STARTS_PER_MINUTE", 1200)
DECK_QUOTA_MB = environment.count("MELIL_DECK_QUOTA_MB", 500)  # a few large decks with sound
DECK_IMPORT_STARTER = "practice.imports.job.start_import"  # `cards` knows nothing of jobs or learners
PROLIFIC_URL, PROLIFIC_IS_LOCAL = environment.prolific_url()

BEHIND_TLS_PROXY = PUBLIC_URL.startswith("https:")
if BEHIND_TLS_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "tutor_site",
    "tutor_site.accounts",
    "studies",
    "studies.exports",
    "studies.power",
    "studies.prolific",
    "studies.rehearsals",
    "students",
    "students.erasure",
    "students.logs",
    "practice",
    "synonyms",
    "knowledge",
    "cards",
    "jobs",
    "django.forms",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "tutor_site.middleware.SiteMiddleware",
    "tutor_site.repeats.RepeatedFormMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "tutor_site.freshness.FreshPageMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "tutor_site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["tutor_site.templatetags.assets", "django.contrib.humanize.templatetags.humanize"],
        },
    },
    {
        "BACKEND": "django.template.backends.jinja2.Jinja2",
        "DIRS": [_ASSETS / "templates"],
        "OPTIONS": {"extensions": ["tutor_site.unindenting.Unindent"]},
    },
]
FORM_RENDERER = "tutor_site.forms.FormRenderer"
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # so there is no collectstatic step

LOGIN_URL = "accounts:login"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "home"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = "UTC"
USE_I18N = False

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "tutor_site.accounts.tokens.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAdminUser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["students.api.BoundedJSONParser"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "students.api.exception_handler",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Melil",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "ENUM_NAME_OVERRIDES": {
        "StudyStatus": "studies.models.Study.Status",
        "ParticipantStatus": "studies.models.Participant.Status",
        "JobStatus": "jobs.models.Job.Status",
    },
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "masked": {
            "()": "tutor_site.logs.MaskingFormatter",
            "format": "%(asctime)s %(levelname)s %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "masked"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "WARNING"}, "django.request": {"level": "ERROR"}},
}
