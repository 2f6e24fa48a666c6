"""The web server."""

import http.client
import socket
from contextlib import closing
from typing import Any

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application

from avito_parser.common.errors import OperatorError
from avito_parser.common.tables.reading import MAX_FILE_BYTES

_THREADS = 8


def listen(port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.WEB_HOST else socket.AF_INET
    try:
        return socket.create_server((settings.WEB_HOST, port), family=family)
    except (OSError, OverflowError, TypeError) as error:
        raise OperatorError(
            f"Cannot listen on {settings.WEB_HOST}, port {port}: {error}. Choose another with --port, or mend WEB_HOST."
        ) from error


def serve(port: int) -> None:
    # Twice the limit, so that a file somewhat too large gets the form's own explanation.
    waitress.serve(
        get_wsgi_application(),
        sockets=[listen(port)],
        threads=_THREADS,
        max_request_body_size=2 * MAX_FILE_BYTES,
        ident=None,
        **_proxy_options(),
    )


def _proxy_options() -> dict[str, Any]:
    """Without these, waitress drops every forwarded header."""
    headers = {"x-forwarded-for", "x-forwarded-proto"}
    return {"trusted_proxy": settings.TRUSTED_PROXY, "trusted_proxy_headers": headers} if settings.HTTPS else {}


def local_host() -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.WEB_HOST, settings.WEB_HOST)
    return f"[{host}]" if ":" in host else host


def answers(port: int) -> bool:
    try:
        with closing(http.client.HTTPConnection(f"{local_host()}:{port}", timeout=1)) as connection:
            connection.request("HEAD", f"{settings.STATIC_URL}console/console.css")
            return bool(connection.getresponse().status)
    except (OSError, http.client.HTTPException):
        return False
