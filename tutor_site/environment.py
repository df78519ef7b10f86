"""Reading settings from the environment. A bad value stops the start, with its name."""

import os
import secrets
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, parse_qsl, urlencode, urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock
from platformdirs import user_data_path

from cards.text import truth

NETWORK_HOSTS = "_MELIL_NETWORK_HOSTS"  # by which `serve --host` tells its web processes this machine's names
NO_DEBUG = "MELIL_DEBUG must be off on a site that others can reach, since its pages show secrets."


def text(name: str) -> str:
    return os.environ.get(name, "").strip()


def switch(name: str, default: bool) -> bool:
    value = truth(text(name)) if text(name) else default
    if value is None:
        raise ImproperlyConfigured(f"{name} must be true or false, not {text(name)!r}.")
    return value


def count(name: str, default: int) -> int:
    if text(name) and not (text(name).isdecimal() and int(text(name)) > 0):
        raise ImproperlyConfigured(f"{name} must be a whole number above 0, not {text(name)!r}.")
    return int(text(name) or default)


def address(name: str, *schemes: str) -> SplitResult | None:
    if not text(name):
        return None
    parts = urlsplit(text(name))
    if parts.scheme not in schemes or not parts.hostname:
        raise ImproperlyConfigured(f"{name} must look like {schemes[0]}://HOST.")
    return parts


def redis_url() -> str:
    """Celery checks no certificate unless the address says to, and the health check reads the same one."""
    parts = address("REDIS_URL", "redis", "rediss")
    if not parts or parts.scheme == "redis":
        return text("REDIS_URL")
    options = dict(parse_qsl(parts.query))
    checks = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}
    if any(options.get(name, on).lower().removeprefix("cert_") != on for name, on in checks.items()):
        raise ImproperlyConfigured(
            "REDIS_URL must not turn off the check of the certificate or its host name. "
            "To trust a private authority, end it with ?ssl_ca_certs=FILE."
        )
    return parts._replace(query=urlencode(options | checks)).geturl()


def prolific_url() -> tuple[str, bool]:
    """The address, and whether it is a mock on this computer. Tokens go to no other without TLS."""
    parts = address("MELIL_PROLIFIC_URL", "https", "http") or urlsplit("https://api.prolific.com/api/v1")
    is_local = parts.hostname in ("localhost", "127.0.0.1", "::1")
    if parts.scheme == "http" and not is_local:
        raise ImproperlyConfigured("MELIL_PROLIFIC_URL must start with https://, unless it is on localhost.")
    return parts.geturl(), is_local


def data_dir() -> Path:
    folder = Path(text("MELIL_DATA_DIR") or user_data_path("melil", appauthor=False)).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(
            f"The data folder {folder} cannot be made ({error.strerror}). Set MELIL_DATA_DIR."
        ) from None
    return folder


def secret_key(folder: Path) -> str:
    if given := text("MELIL_SECRET_KEY"):
        return given
    file = folder / "secret-key"
    if not file.exists():
        # Web and worker processes start together, and must end up with the same key.
        with FileLock(folder / "secret-key.lock"):
            if not file.exists():
                draft = file.with_suffix(".draft")
                draft.touch(mode=0o600)
                draft.write_text(secrets.token_urlsafe(50))
                draft.replace(file)
    return file.read_text().strip()


def database(folder: Path) -> dict[str, Any]:
    url = text("DATABASE_URL")
    if url and not url.startswith(("postgres://", "postgresql://", "sqlite://")):
        raise ImproperlyConfigured("DATABASE_URL must start with postgres:// or sqlite://.")
    try:
        config: dict[str, Any] = dict(dj_database_url.parse(url or "sqlite://", conn_max_age=None))
    except ValueError:
        raise ImproperlyConfigured(
            "DATABASE_URL is not a valid address. Percent-encode the password."
        ) from None
    if not url:
        config["NAME"] = str(folder / "melil.sqlite3")
    if config["ENGINE"].endswith("sqlite3"):
        # Without IMMEDIATE, a transaction that reads first fails at once instead of waiting for the lock.
        # FULL syncs every commit, so an acknowledged answer outlives a power cut.
        # secure_delete overwrites what is erased.
        defaults = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
        }
    else:
        config["ENGINE"] = "tutor_site.postgres"
        defaults = {"connect_timeout": 5}
    return config | {"OPTIONS": defaults | config.get("OPTIONS", {})}
