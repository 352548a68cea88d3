"""Django's and Celery's settings. docs/deployment.md lists the environment variables."""

import os
import secrets
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import dj_database_url

from handweb.folders import data_folder, keys_folder, write_secret
from handweb.logs import tells_something

DATA = data_folder()
KEYS = keys_folder()
DEMO = os.environ.get("HANDWEB_DEMO") == "1"
SITE_URL = os.environ.get("HANDWEB_URL", "http://127.0.0.1:8000").rstrip("/")

DATA.mkdir(mode=0o700, parents=True, exist_ok=True)

# Unlike the site's key, this secret may be made anew: losing it only signs everyone out.
if not (KEYS / "django.secret").exists():
    write_secret(KEYS / "django.secret", secrets.token_urlsafe(50))
SECRET_KEY = (KEYS / "django.secret").read_text(encoding="ascii")

DEBUG = False
ROOT_URLCONF = "frontend.urls"
TIME_ZONE = os.environ.get("HANDWEB_TIME_ZONE", "UTC")
LANGUAGE_CODE = "en-gb"
USE_I18N = False
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "handweb.vault",
    "handweb.audit",
    "handweb.jobs",
    "handweb.accounts",
    "handweb.policy",
    "handweb.subjects",
    "handweb.capture",
    "handweb.gallery",
    "handweb.training",
    "handweb.recognition",
    "handweb.enrolment",
    "handweb.studies",
    "handweb.imports",
    "handweb.evaluations",
    "handweb.privacy",
    "handweb.operations",
    "handweb.demo",
    "handweb.api",
    "frontend",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "rest_framework",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "frontend.middleware.PrivateResponses",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    # Before the CSRF check, which reads the body: a stranger's upload is never parsed.
    "frontend.middleware.Access",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "frontend.middleware.ShowRefusals",
    "axes.middleware.AxesMiddleware",
]

# Pages

FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "frontend.access.context",
                "frontend.navigation.context",
            ]
        },
    }
]
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # Served from the installed packages, with no collectstatic step.
# Messages can name a subject, so they stay out of the database, where erasure wouldn't find them.
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"

# Database and files

DATABASES: dict[str, Any]
if os.environ.get("DATABASE_URL"):
    DATABASES = {"default": dj_database_url.config(conn_max_age=600, conn_health_checks=True)}
    if "DATABASE_PASSWORD_FILE" in os.environ:
        DATABASES["default"]["PASSWORD"] = Path(os.environ["DATABASE_PASSWORD_FILE"]).read_text()
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA / "handweb.sqlite3",
            "CONN_MAX_AGE": 600,
            "OPTIONS": {
                # A transaction that began as a reader can't wait for the write lock; this one can.
                "transaction_mode": "IMMEDIATE",
                "timeout": 60,
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON; "
                "PRAGMA cache_size=-32000",
            },
        }
    }

MEDIA_ROOT = DATA / "files"
STORAGES = {
    "default": {"BACKEND": "handweb.vault.storage.DurableStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
FILE_UPLOAD_PERMISSIONS = 0o600

# Django's other handler would leave a hand in the clear in a temporary file.
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.MemoryFileUploadHandler"]
MAX_REQUEST_BYTES = FILE_UPLOAD_MAX_MEMORY_SIZE = 512 * 2**20
# An imported folder comes as one request, with a field for each file's path.
DATA_UPLOAD_MAX_NUMBER_FILES = 5000
DATA_UPLOAD_MAX_NUMBER_FIELDS = DATA_UPLOAD_MAX_NUMBER_FILES + 100

# Signing in

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "signin:login"
LOGIN_REDIRECT_URL = "home:index"
PASSWORD_RESET_TIMEOUT = 24 * 3600

AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True  # The audit log has every sign-in.
# A sign-in's `next` can hold a name that was searched for, where erasure wouldn't find it.
AXES_SENSITIVE_PARAMETERS = ["username", "ip_address", "next"]
AXES_LOCKOUT_TEMPLATE = "signin/locked.html"
# A lab's desks share an address, so a lockout by address would shut out everyone.
AXES_LOCKOUT_PARAMETERS = ["username"]
SILENCED_SYSTEM_CHECKS = ["axes.W006"]

# Transport security follows the address that the site is reached at.

ALLOWED_HOSTS = [urlsplit(SITE_URL).hostname, "localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
# Browsers share cookies between ports, and a site and its demo may run side by side.
SESSION_COOKIE_NAME = "handweb_demo" if DEMO else "handweb"
if SITE_URL.startswith("https://"):
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
if os.environ.get("HANDWEB_BEHIND_PROXY") == "1":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["handweb.api.access.KeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["handweb.api.access.RolePermission"],
    "DEFAULT_THROTTLE_CLASSES": ["handweb.api.access.KeyThrottle"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "handweb.api.pagination.Pages",
    "DEFAULT_SCHEMA_CLASS": "handweb.api.schema.Schema",
    "DEFAULT_METADATA_CLASS": None,  # The schema describes the calls, so OPTIONS needn't.
    "EXCEPTION_HANDLER": "handweb.api.errors.as_response",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "handweb",
    "DESCRIPTION": "Enrol and recognise people by their hand.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [],  # Choices stay beside their fields, not in shared components.
}

# Celery

CELERY_BROKER_URL = os.environ.get("REDIS_URL") or f"sqla+sqlite:///{DATA / 'broker.sqlite3'}"
if "REDIS_PASSWORD_FILE" in os.environ:
    _password = quote(Path(os.environ["REDIS_PASSWORD_FILE"]).read_text(), safe="")
    CELERY_BROKER_URL = CELERY_BROKER_URL.replace("://", f"://:{_password}@", 1)
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # The sweep sends again; a request shouldn't wait for a broker.
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_PROC_ALIVE_TIMEOUT = 60
# A polled transport sends acknowledgements only every two seconds, so any limit would stall it.
CELERY_WORKER_PREFETCH_MULTIPLIER = 1 if os.environ.get("REDIS_URL") else 0
CELERY_DB_REUSE_MAX = 1000

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "handweb.logs.Formatter"}},
    "handlers": {
        "console": {
            "class": "logging.StreamHandler",
            "formatter": "plain",
            "filters": [tells_something],
        }
    },
    "root": {"handlers": ["console"], "level": "WARNING"},
    # At lower levels these two log addresses and what was typed as a user name.
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "axes": {"level": "ERROR"}},
}
