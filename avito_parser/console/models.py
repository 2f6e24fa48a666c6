from django.conf import settings
from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from avito_parser.batches.models import Notice

__all__ = ["Notice", "SavedView", "Submission", "Token"]


class Token(models.Model):
    """A key to the API, with its user's permissions. Only its digest is kept."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", verbose_name=_("user"))
    name = models.CharField(_("name"), max_length=200, blank=True)
    digest = models.CharField(unique=True, editable=False)
    created_at = models.DateTimeField(_("created"), db_default=Now(), editable=False)

    class Meta:
        verbose_name = _("API token")
        verbose_name_plural = _("API tokens")

    def __str__(self) -> str:
        return self.name or f"#{self.pk}"


class SavedView(models.Model):
    """A report's filter and sort under a name, for any batch."""

    name = models.CharField(max_length=60, unique=True)
    query = models.CharField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name


class Submission(models.Model):
    """A form that has been acted on, and where that led."""

    digest = models.CharField(primary_key=True)
    location = models.CharField()
    sent_at = models.DateTimeField(db_default=Now())

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.location
