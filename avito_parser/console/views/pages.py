"""What every page of the console shares: the login, and the admin's frame."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

View = Callable[..., Any]


def allowed_to(permission: str, cacheable: bool = False) -> Callable[[View], View]:
    """A stranger is sent to the login, and a user without the permission is refused."""
    return lambda view: admin.site.admin_view(permission_required(permission, raise_exception=True)(view), cacheable)


def page(request: HttpRequest, template: str, title: str, **context: Any) -> HttpResponse:
    return render(request, f"console/{template}.html", {**admin.site.each_context(request), "title": title, **context})


def fragment(request: HttpRequest, template: str, **context: Any) -> HttpResponse:
    return render(request, f"console/{template}.html", context)
