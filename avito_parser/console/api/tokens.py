"""Making tokens and checking them. Any router can take `auth=TokenAuth("app.permission")`."""

import hashlib
import secrets

from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja.errors import HttpError
from ninja.security import HttpBearer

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
        if not found.user.has_perms(self._permissions):
            raise HttpError(403, _("The token's user is not allowed to do this."))
        request.user = found.user
        return found.user
