"""The ready-made group for people who may look but change nothing."""

from typing import Any

from django.apps import apps
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission

READ_ONLY = "Read only"


def update_read_only_group(**_signal: Any) -> None:
    # The console's own tables are tokens and notices.
    shown = [app for app in apps.get_app_configs() if app.name.startswith("avito_parser.") and app.label != "console"]
    for app in shown:
        # Django may not have come to this app yet.
        create_permissions(app, verbosity=0)
    views = Permission.objects.filter(
        content_type__app_label__in=[app.label for app in shown], codename__startswith="view_"
    )
    Group.objects.get_or_create(name=READ_ONLY)[0].permissions.set(views)
