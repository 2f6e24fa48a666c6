"""The API as a whole: its routers, its JSON, its errors and its OpenAPI page."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from ninja import NinjaAPI, Swagger
from ninja.errors import AuthenticationError
from ninja.renderers import BaseRenderer

from avito_parser.common.errors import OperatorError
from avito_parser.common.json import to_json
from avito_parser.console.api import batches
from avito_parser.console.api.tokens import TokenAuth


class ExportRenderer(BaseRenderer):
    media_type = "application/json"

    def render(self, request: HttpRequest, data: Any, *, response_status: int) -> bytes:
        return to_json(data).encode(errors="replace")


api = NinjaAPI(
    title="avito-parser",
    urls_namespace="api",
    auth=TokenAuth(),
    renderer=ExportRenderer(),
    # Swagger would otherwise show a badge from its makers' server.
    docs=Swagger({"validatorUrl": None}),
    docs_decorator=admin.site.admin_view,
)
api.add_router("/batches", batches.router)


@api.exception_handler(AuthenticationError)
def _no_token(request: HttpRequest, error: Any) -> HttpResponse:
    response = _error(request, 401, _("Send a valid token in the header “Authorization: Bearer TOKEN”."))
    response["WWW-Authenticate"] = "Bearer"
    return response


@api.exception_handler(RequestDataTooBig)
def _too_large(request: HttpRequest, error: Any) -> HttpResponse:
    return _error(request, 413, _("The request is too large. Split it."))


@api.exception_handler(OperatorError)
def _refused(request: HttpRequest, error: Any) -> HttpResponse:
    return _error(request, 400, str(error))


def _error(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    return api.create_response(request, {"detail": detail}, status=status)
