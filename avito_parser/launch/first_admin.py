"""The first user who can log in."""

import secrets

from django.contrib.auth.models import User


def create_first_admin() -> str | None:
    """The new admin's password, if there was no admin yet."""
    if User.objects.filter(is_superuser=True).exists() or User.objects.filter(username="admin").exists():
        return None
    password = secrets.token_urlsafe(12)
    User.objects.create_superuser("admin", password=password)
    return password
