from django.db import models
from django.db.models.functions import Lower, Now
from django.utils.translation import gettext_lazy as _

from avito_parser.parsing.models import Finding


class Stage(models.TextChoices):
    """In the order in which a listing meets them."""

    MECHANICAL = "mechanical", _("rules")
    AI = "ai", _("AI")
    CARD = "card", _("card")
    OPERATOR = "operator", _("operator")


class ValidationResult(models.Model):
    finding = models.ForeignKey(
        Finding, models.CASCADE, related_name="results", db_index=False, verbose_name=_("found listing")
    )
    stage = models.CharField(_("stage"), choices=Stage)
    passed = models.BooleanField(_("passed"), null=True)
    reason = models.TextField(_("reason"), blank=True)
    details = models.JSONField(_("details"), default=dict, blank=True)
    created_at = models.DateTimeField(_("created"), db_default=Now())

    class Meta:
        verbose_name = _("check result")
        verbose_name_plural = _("check results")
        constraints = [models.UniqueConstraint(fields=["finding", "stage"], name="one_result_per_stage")]

    def __str__(self) -> str:
        return f"{self.stage}: {self.reason or self.passed}"


class StopWord(models.Model):
    text = models.CharField(_("word or phrase"), max_length=100)
    active = models.BooleanField(_("active"), default=True)

    class Meta:
        verbose_name = _("stop word")
        verbose_name_plural = _("stop words")
        constraints = [models.UniqueConstraint(Lower("text"), name="stop_word_once")]

    def __str__(self) -> str:
        return self.text
