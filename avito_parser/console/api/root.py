"""The API as a whole: its routers, its JSON, its errors and its OpenAPI page."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _
from ninja import NinjaAPI, Router, Swagger
from ninja.errors import AuthenticationError, ValidationError
from ninja.renderers import BaseRenderer

from avito_parser.common.errors import OperatorError
from avito_parser.common.json import to_json
from avito_parser.console.api import (
    batches,
    decisions,
    ingest,
    lists,
    prices,
    review,
    sellers,
    shop_jobs,
    unlisted,
    watches,
)
from avito_parser.console.api.tokens import TokenAuth

_CONTENTS = "[Lists and batches](/api/docs) · [Shop searches](/parser/docs) · [Sending products](/internal/docs)"
_MOST_ERRORS = 100
_LONGEST_FIELD_NAME = 100


class ExportRenderer(BaseRenderer):
    media_type = "application/json"

    def render(self, request: HttpRequest, data: Any, *, response_status: int) -> bytes:
        return to_json(data).encode(errors="replace")


def _mount(namespace: str, routers: dict[str, Router]) -> NinjaAPI:
    api = NinjaAPI(
        title="avito-parser",
        description=_CONTENTS,
        urls_namespace=namespace,
        auth=TokenAuth(),
        renderer=ExportRenderer(),
        # Swagger would otherwise show a badge from its makers' server.
        docs=Swagger({"validatorUrl": None}),
        docs_decorator=admin.site.admin_view,
    )
    for prefix, router in routers.items():
        api.add_router(prefix, router)
    api.add_exception_handler(AuthenticationError, _no_token)
    api.add_exception_handler(RequestDataTooBig, _too_large)
    api.add_exception_handler(OperatorError, _refused)
    api.add_exception_handler(ValidationError, _invalid)
    return api


def _no_token(request: HttpRequest, error: Any) -> HttpResponse:
    response = _error(401, _("Send a valid token in the header “Authorization: Bearer TOKEN”."))
    response["WWW-Authenticate"] = "Bearer"
    return response


def _too_large(request: HttpRequest, error: Any) -> HttpResponse:
    return _error(413, _("The request is too large. Split it."))


def _refused(request: HttpRequest, error: Any) -> HttpResponse:
    return _error(400, str(error))


def _invalid(request: HttpRequest, error: Any) -> HttpResponse:
    # An unknown field's name is the sender's own text, of any length.
    errors = [
        each | {"loc": [step[:_LONGEST_FIELD_NAME] if isinstance(step, str) else step for step in each["loc"]]}
        for each in error.errors[:_MOST_ERRORS]
    ]
    return api.create_response(request, {"detail": errors}, status=422)


def _error(status: int, detail: str) -> HttpResponse:
    return JsonResponse({"detail": detail}, status=status)


api = _mount("api", {"/lists": lists.router, "/batches": batches.router, "/decisions": decisions.router})
api.add_router("/lists", watches.router)
api.add_router("/lists", prices.router)
api.add_router("/lists", review.router)
api.add_router("/lists", unlisted.router)
api.add_router("/lists", sellers.router)
parser_api = _mount("parser", {"": shop_jobs.router})
internal_api = _mount("internal", {"": ingest.router})
