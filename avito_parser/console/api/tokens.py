"""Making tokens and checking them. Any router can take `auth=TokenAuth("app.permission")`."""

import hashlib
import secrets
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja.errors import HttpError
from ninja.security import HttpBearer, SessionAuth

from avito_parser.console.models import Token


def issue(token: Token) -> str:
    """Save the token with a new secret, which cannot be had again."""
    secret = f"ap_{secrets.token_urlsafe(32)}"
    token.digest = _digest(secret)
    token.save()
    return secret


def _digest(secret: str) -> str:
    # 256 random bits need neither a salt nor a slow hash.
    return hashlib.sha256(secret.encode()).hexdigest()


def require(user: Any, *permissions: str) -> None:
    if not user.has_perms(permissions):
        raise HttpError(403, _("The token's user is not allowed to do this."))


class TokenAuth(HttpBearer):
    def __init__(self, *permissions: str) -> None:
        super().__init__()
        self._permissions = permissions

    def __call__(self, request: HttpRequest) -> User | None:
        scheme, _space, secret = request.headers.get("Authorization", "").partition(" ")
        return self.authenticate(request, secret.strip()) if scheme.lower() in ("bearer", "token") else None

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        found = Token.objects.filter(digest=_digest(token), user__is_active=True).select_related("user").first()
        if not found:
            return None
        require(found.user, *self._permissions)
        request.user = found.user
        return found.user


class LoginAuth(SessionAuth):
    """For the console's own pages. It checks CSRF."""

    def __init__(self, permission: str) -> None:
        super().__init__()
        self._permission = permission

    def authenticate(self, request: HttpRequest, key: str | None) -> Any:
        if not request.user.has_perm(self._permission):
            raise PermissionDenied
        return super().authenticate(request, key)

    def __call__(self, request: HttpRequest) -> Any:
        # A stranger is told to bring a token, not that the CSRF check failed.
        return super().__call__(request) if request.user.is_authenticated else None


def token_or_login(permission: str) -> list[Any]:
    return [TokenAuth(permission), LoginAuth(permission)]
