from importlib import import_module
from typing import Any

from django.apps import apps
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from unfold.admin import ModelAdmin
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm

from avito_parser.console.admin.base import RecordAdmin
from avito_parser.console.api.tokens import issue
from avito_parser.console.models import Notice, Token
from avito_parser.console.views.pages import page

admin.site.unregister([User, Group])
# django-q2's pages would let their user schedule any Python function.
import_module("django_q.admin")
admin.site.unregister(
    [model for model in apps.get_app_config("django_q").get_models() if admin.site.is_registered(model)]
)


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin, ModelAdmin):
    form = UserChangeForm
    add_form = UserCreationForm
    change_password_form = AdminPasswordChangeForm


@admin.register(Group)
class GroupAdmin(auth_admin.GroupAdmin, ModelAdmin):
    pass


@admin.register(Token)
class TokenAdmin(ModelAdmin):
    """Only a superuser deals with other people's tokens, since a token has its user's permissions."""

    list_display = ["__str__", "user", "created_at"]
    search_fields = ["name", "user__username"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Token]:
        return Token.objects.filter(user__in=_owners(request)).order_by("-id")

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        return super().formfield_for_foreignkey(db_field, request, queryset=_owners(request), initial=request.user.pk)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.secret = issue(obj)

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> HttpResponse:
        # A page and not a message, which would pass through a cookie.
        return page(request, "new_token", _("New API token"), secret=obj.secret)


def _owners(request: Any) -> QuerySet[User]:
    return User.objects.all() if request.user.is_superuser else User.objects.filter(pk=request.user.pk)


@admin.register(Notice)
class NoticeAdmin(RecordAdmin):
    list_display = ["key", "noted_at"]
    search_fields = ["key"]
