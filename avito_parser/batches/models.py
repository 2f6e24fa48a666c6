from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _


class Notice(models.Model):
    """Something that needs no telling again. A trouble's row goes when the trouble does."""

    key = models.CharField(_("event"), unique=True)
    noted_at = models.DateTimeField(_("noted"), db_default=Now())

    class Meta:
        # Its table, permissions and admin address are known by this label.
        app_label = "console"
        verbose_name = _("notice")
        verbose_name_plural = _("notices")

    def __str__(self) -> str:
        return self.key
