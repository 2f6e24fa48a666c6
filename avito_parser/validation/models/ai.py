from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _


class AIAnswer(models.Model):
    """What the model said of one listing, as it then stood, under one number."""

    fingerprint = models.CharField(_("fingerprint"), unique=True)
    number = models.CharField(_("normalised number"))
    passed = models.BooleanField(_("passed"))
    confirmed = models.BooleanField(_("confirmed"), default=False)
    reason = models.TextField(_("reason"), blank=True)
    created_at = models.DateTimeField(_("created"), db_default=Now())

    class Meta:
        verbose_name = _("AI answer")
        verbose_name_plural = _("AI answers")

    def __str__(self) -> str:
        return self.number


class AIStreak(models.Model):
    """How the model's latest replies went. There is at most one row."""

    useless = models.PositiveIntegerField(default=0)
    last_useful_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.useless)


class AIFault(models.Model):
    """Why the AI cannot be asked now. There is at most one row, and the next good reply removes it."""

    message = models.TextField(_("problem"))
    permanent = models.BooleanField(_("needs the operator"))
    since = models.DateTimeField(_("since"))
    seen_at = models.DateTimeField(_("seen"))
    retry_at = models.DateTimeField(_("waits until"))

    class Meta:
        verbose_name = _("AI fault")
        verbose_name_plural = _("AI faults")

    def __str__(self) -> str:
        return self.message
