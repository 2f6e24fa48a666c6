from collections.abc import Iterable
from importlib import import_module
from typing import Any

from django import forms
from django.apps import apps
from django.contrib import admin, messages
from django.contrib.admin.actions import delete_selected
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from unfold.admin import ModelAdmin
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm
from unfold.widgets import UnfoldAdminSelectWidget

from avito_parser.console.admin.base import RecordAdmin
from avito_parser.console.api.tokens import issue
from avito_parser.console.models import Notice, Token
from avito_parser.console.once import once
from avito_parser.console.roles import READ_ONLY
from avito_parser.console.views.pages import page

admin.site.unregister([User, Group])
# django-q2's pages would let their user schedule any Python function.
import_module("django_q.admin")
admin.site.unregister(
    [model for model in apps.get_app_config("django_q").get_models() if admin.site.is_registered(model)]
)

_ADMIN_FLAGS = ("is_active", "is_staff", "is_superuser")
_LAST_ADMIN = gettext_lazy("That would leave no administrator who can log in. Add another one first.")


def _are_the_last_admins(users: Iterable[User]) -> bool:
    admins = User.objects.filter(**dict.fromkeys(_ADMIN_FLAGS, True))
    admins = admins.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)
    return admins.exists() and not admins.exclude(pk__in=[user.pk for user in users]).exists()


class _UserForm(UserChangeForm):
    def clean(self) -> dict[str, Any]:
        cleaned = super().clean()
        stays_admin = all(cleaned.get(flag) for flag in _ADMIN_FLAGS)
        if not stays_admin and _are_the_last_admins([self.instance]):
            raise forms.ValidationError(_LAST_ADMIN)
        return cleaned


class _ColleagueForm(UserCreationForm):
    role = forms.ChoiceField(
        label=gettext_lazy("Rights"),
        choices=[("read", gettext_lazy("look, and change nothing")), ("all", gettext_lazy("do everything"))],
        required=False,
        widget=UnfoldAdminSelectWidget,
    )


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin, ModelAdmin):
    form = _UserForm
    add_form = _ColleagueForm
    add_fieldsets = [(None, {"fields": ["username", "password1", "password2", "role"]})]
    change_password_form = AdminPasswordChangeForm
    actions = ["delete_selected"]

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        user = self.get_object(request, object_id)
        if user and self.has_delete_permission(request, user) and _are_the_last_admins([user]):
            return self._refuse_to_delete(request)
        return super().delete_view(request, object_id, extra_context)

    @admin.action(description=gettext_lazy("Delete the chosen users"), permissions=["delete"])
    def delete_selected(self, request: HttpRequest, users: QuerySet[User]) -> HttpResponse | None:
        if _are_the_last_admins(users):
            return self._refuse_to_delete(request)
        return delete_selected(self, request, users)

    def _refuse_to_delete(self, request: HttpRequest) -> HttpResponse:
        self.message_user(request, _LAST_ADMIN, messages.ERROR)
        return redirect("admin:auth_user_changelist")

    def save_model(self, request: Any, obj: User, form: Any, change: bool) -> None:
        if not change:
            obj.is_staff, obj.is_superuser = True, form.cleaned_data["role"] == "all" and request.user.is_superuser
        super().save_model(request, obj, form, change)
        if not (change or obj.is_superuser):
            obj.groups.add(Group.objects.get(name=READ_ONLY))

    def response_add(self, request: HttpRequest, obj: User, post_url_continue: Any = None) -> HttpResponse:
        self.message_user(request, _("%s can log in now.") % obj.username, messages.SUCCESS)
        return redirect("admin:auth_user_changelist")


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
        response: Any = page(request, "new_token", _("New API token"), secret=obj.secret)
        response.led_to = reverse("admin:console_token_changelist")
        return response

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return once(super().add_view)(request, *args, **kwargs)


def _owners(request: Any) -> QuerySet[User]:
    return User.objects.all() if request.user.is_superuser else User.objects.filter(pk=request.user.pk)


@admin.register(Notice)
class NoticeAdmin(RecordAdmin):
    list_display = ["key", "noted_at"]
    search_fields = ["key"]
