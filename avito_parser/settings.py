"""Every setting and its default. docs/settings.md explains them."""

import os
import pkgutil
import re
import secrets
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import environ
import psutil

from avito_parser import environment as env
from avito_parser.console import theme
from avito_parser.launch.postgres import EmbeddedPostgres

env.load_env_file()

DATA_DIR = env.data_dir()
DEMO_DIR = DATA_DIR / "demo"
DATABASE_URL = env.url("DATABASE_URL", "", schemes=("postgres", "postgresql"))
POSTGRES_BIN = env.text("POSTGRES_BIN")
CHROMIUM_PATH = env.text("CHROMIUM_PATH")
CHROMIUM_SANDBOX = env.choice("CHROMIUM_SANDBOX", "on", "off") == "on"
DEMO = env.choice("DEMO", "off", "on") == "on"

_GIGABYTES = psutil.virtual_memory().total >> 30
TOTAL_BROWSER_WORKERS = env.count("TOTAL_BROWSER_WORKERS", max(1, min(15, 2 * (os.cpu_count() or 1), _GIGABYTES - 1)))
TOTAL_VALIDATORS = env.count("TOTAL_VALIDATORS", 2)
MAX_CATALOG_WORKERS = env.limit("MAX_CATALOG_WORKERS")
MAX_OBJECT_WORKERS = env.limit("MAX_OBJECT_WORKERS")

AVITO_BASE_URL = env.url("AVITO_BASE_URL", "https://www.avito.ru")
AVITO_SEARCH_PATH = "/" + env.text("AVITO_SEARCH_PATH", "/all/zapchasti_i_aksessuary").lstrip("/")
AVITO_SEARCH_SORT = env.text("AVITO_SEARCH_SORT", "104")

# Each searched shop has a setting named after its module, such as STPARTS_BASE_URL. Empty means its real address.
_SHOP_MODULES = pkgutil.iter_modules([str(Path(__file__).parent / "shops/search/sites")])
SHOP_BASE_URLS = {module.name: env.url(f"{module.name.upper()}_BASE_URL", "") for module in _SHOP_MODULES}
SHOP_CONCURRENCY = env.count("SHOP_CONCURRENCY", 20, least=1)
EXPORT_MAX_AGE = env.retention("EXPORT_MAX_AGE", "5d")
SHOP_PRICE_MAX_AGE = env.retention("SHOP_PRICE_MAX_AGE", "7d")
OFFER_MAX_AGE = env.retention("OFFER_MAX_AGE", "122d")
ALLOW_PRIVATE_SOURCES = env.choice("ALLOW_PRIVATE_SOURCES", "off", "on") == "on"
SOURCE_MAX_MB = env.count("SOURCE_MAX_MB", 200, least=1)

PAGE_INTERVAL = env.duration("PAGE_INTERVAL", "2s")
# PAGE_INTERVAL=0 turns all pacing off.
SHOP_INTERVAL = env.duration("SHOP_INTERVAL", f"{min(0.5, PAGE_INTERVAL.total_seconds())}s")
PAGE_TIMEOUT = env.duration("PAGE_TIMEOUT", "45s", least=0.1)
PAGE_SETTLE = env.duration("PAGE_SETTLE", "10s")
_USUAL_HANDLER = "avito-library" if find_spec("avito_library") else "operator"
CAPTCHA_HANDLER = env.choice("CAPTCHA_HANDLER", _USUAL_HANDLER, "avito-library", "operator", "none")
CAPTCHA_TIMEOUT = env.duration("CAPTCHA_TIMEOUT", "2m", least=1)
BREAKER_THRESHOLD = env.count("BREAKER_THRESHOLD", 5, least=1)
HEARTBEAT_TIMEOUT = env.duration("HEARTBEAT_TIMEOUT", "2m", least=1)
STALL_TIMEOUT = env.duration("STALL_TIMEOUT", "30m", least=1)
TROUBLE_LIMIT = env.duration("TROUBLE_LIMIT", "6h")
CARD_MAX_AGE = env.duration("CARD_MAX_AGE", "20h")
IP_CHANGE_INTERVAL = env.duration("IP_CHANGE_INTERVAL", "1m")
KEEP_DETAILS = env.retention("KEEP_DETAILS") if env.text("KEEP_DETAILS") else None
DISK_WARNING_MB = env.count("DISK_WARNING_MB", 2048)
PHOTO_CACHE_MB = env.count("PHOTO_CACHE_MB", 200)
KEPT_PAGES_MB = env.count("KEPT_PAGES_MB", 200)

PRICE_FLOOR_RATIO = env.number("PRICE_FLOOR_RATIO", 0.5, most=1)
PRICE_REFERENCE = env.choice("PRICE_REFERENCE", "confirmed", "dearest")
MIN_PASSED_LISTINGS = env.count("MIN_PASSED_LISTINGS", 1)
AI_VALIDATION = env.choice("AI_VALIDATION", "on", "off") == "on"
GEMINI_API_KEY = env.text("GEMINI_API_KEY")
AI_BASE_URL = env.url("AI_BASE_URL", "https://generativelanguage.googleapis.com/v1beta/openai/")
AI_MODEL = env.text("AI_MODEL", "gemini-3.5-flash-lite")
AI_PROXY = env.url("AI_PROXY", "", schemes=("http", "https", "socks5", "socks5h"))
AI_PRICE_IN = env.number("AI_PRICE_IN", 0.30)
AI_PRICE_OUT = env.number("AI_PRICE_OUT", 2.50)
AI_DAILY_BUDGET = env.number("AI_DAILY_BUDGET", 0) if env.text("AI_DAILY_BUDGET") else None
AI_REQUEST_TOKENS = env.count("AI_REQUEST_TOKENS", 0, least=1000) if env.text("AI_REQUEST_TOKENS") else None
AI_TIMEOUT = env.duration("AI_TIMEOUT", "2m", least=1)

WEB_HOST = env.text("WEB_HOST", "127.0.0.1")
WEB_PORT = env.count("WEB_PORT", 8000, least=1)
_PUBLIC_HOSTS = env.text("ALLOWED_HOSTS").replace(",", " ").split()
PUBLIC_HOSTS = [re.sub(r":\d+$", "", host) for host in _PUBLIC_HOSTS]
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *PUBLIC_HOSTS]
HTTPS = env.choice("HTTPS", "off", "on") == "on"
TRUSTED_PROXY = env.text("TRUSTED_PROXY", "127.0.0.1")

# An address may hold commas of its own.
NOTIFY_URLS = [] if DEMO else re.sub(r",\s*(?=\w+://)", " ", env.text("NOTIFY_URLS")).split()
NOTIFY_LANGUAGE = env.choice("NOTIFY_LANGUAGE", "en", "ru")
NOTIFY_CHANGE = env.number("NOTIFY_CHANGE", 0.1)
CONSOLE_URL = env.url("CONSOLE_URL", "")

# Django

SECRET_KEY_FILE = DATA_DIR / "secret_key"
_KEPT_KEY = SECRET_KEY_FILE.read_text() if os.access(SECRET_KEY_FILE, os.R_OK) else ""
SECRET_KEY = env.text("SECRET_KEY") or _KEPT_KEY or secrets.token_urlsafe(50)

_DATABASE: dict[str, Any] = (
    environ.Env.db_url_config(DATABASE_URL) if DATABASE_URL else EmbeddedPostgres(DATA_DIR).connection_settings()
)
_DATABASE["OPTIONS"] = {"connect_timeout": 5, **_DATABASE.get("OPTIONS", {})}
DATABASES = {"default": {**_DATABASE, "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "avito_parser.launch",
    "avito_parser.console",
    "avito_parser.pricing",
    "avito_parser.validation",
    "avito_parser.parsing",
    "avito_parser.shops",
    "avito_parser.articles",
    "avito_parser.proxies",
    "avito_parser.fleet",
    "unfold",
    "django_q",
    "ninja",
    "axes",
    "pgtrigger",
    # Its pages are loaded in urls.py, so that commands and workers start without them.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
# A pasted list may be as long as an uploaded file.
DATA_UPLOAD_MAX_MEMORY_SIZE = 30 * 2**20
# The preview has a selector for each column of each sheet.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000
ROOT_URLCONF = "avito_parser.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "dashboard"
UNFOLD = theme.UNFOLD

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
# By the pair, so that a stranger cannot lock the operator out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_TEMPLATE = "console/locked_out.html"
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False

# The scheme and the client's address come from waitress, which believes only TRUSTED_PROXY.
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = HTTPS
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = HTTPS
SECURE_HSTS_SECONDS = 180 * 86400 if HTTPS else 0
# The supervisor asks for a static file, in plain HTTP, to see that the server lives.
SECURE_REDIRECT_EXEMPT = [r"^static/"]
CSRF_TRUSTED_ORIGINS = [f"https://{host}" for host in _PUBLIC_HOSTS if HTTPS and host[0] not in ".*"]

# Without ack_failures and max_attempts a failing job comes back for ever, and retry must exceed timeout.
Q_CLUSTER: dict[str, Any] = {
    "name": "jobs",
    "orm": "default",
    "broker_class": "avito_parser.common.broker.SharedQueue",
    "workers": 3,
    "timeout": 3600,
    "retry": 3660,
    "ack_failures": True,
    "max_attempts": 1,
    "catch_up": False,
    "poll": 1,
    "guard_cycle": 2,
    "log_level": "WARNING",
}

# Static files are served from where they are installed, so there is no collect step.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 600

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("ru", "Русский")]
LOCALE_PATHS = [Path(__file__).parent / "locale"]
TIME_ZONE = "Europe/Moscow"
USE_TZ = True

LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s [%(process)d] %(message)s", "datefmt": "%F %T"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "avito_parser": {"level": "INFO"},
        "waitress.queue": {"level": "ERROR"},
        # These would print a notice's or a change-IP link's address, and the secret in it.
        "httpx": {"level": "CRITICAL"},
        "apprise": {"level": "CRITICAL"},
        "urllib3": {"level": "CRITICAL"},
    },
}
