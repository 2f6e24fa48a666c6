from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from avito_parser.parsing.models import Finding, Grounds
from avito_parser.parsing.models.sharing import SharedJSON, SharedText, sharing, text_pointer
from avito_parser.validation.rules.values import Judgement


class Stage(models.TextChoices):
    """In the order in which a listing meets them."""

    MECHANICAL = "mechanical", _("rules")
    PRICE = "price", _("price")
    AI = "ai", _("AI")
    CARD = "card", _("card")
    PHOTO = "photo", _("photo")
    OPERATOR = "operator", _("operator")


class ValidationResult(models.Model):
    finding = models.ForeignKey(
        Finding, models.CASCADE, related_name="results", db_index=False, verbose_name=_("found listing")
    )
    stage = models.CharField(_("stage"), choices=Stage)
    passed = models.BooleanField(_("passed"), null=True)
    confirmed = models.BooleanField(_("confirmed"), null=True)
    grounds = text_pointer(Grounds)
    reason = SharedText(_("reason"), via="grounds")
    details = SharedJSON(_("details"), via="grounds")
    created_at = models.DateTimeField(_("created"), db_default=Now())

    class Meta:
        verbose_name = _("check result")
        verbose_name_plural = _("check results")
        constraints = [models.UniqueConstraint(fields=["finding", "stage"], name="one_result_per_stage")]
        # Without the id its entries repeat, and PostgreSQL packs them six times tighter.
        indexes = [models.Index(fields=["stage", "passed"], name="result_by_stage")]
        triggers = [sharing("grounds", Grounds, "(SELECT listing_id FROM parsing_finding WHERE id = NEW.finding_id)")]

    def __str__(self) -> str:
        return f"{self.stage}: {self.reason or self.passed}"


class Overruling(models.Model):
    """The operator's verdict on a listing under a part number. It belongs to no batch, so it outlives them."""

    number = models.CharField(_("normalised number"))
    # Its key. With none, the verdict holds under every brand that has none of its own.
    brand = models.CharField(_("brand"), blank=True, default="")
    listing_id = models.BigIntegerField(_("Avito id"))
    passed = models.BooleanField(_("passed"))
    author = models.CharField(_("author"))
    created_at = models.DateTimeField(_("created"), db_default=Now())

    class Meta:
        verbose_name = _("overruling")
        verbose_name_plural = _("overrulings")
        constraints = [models.UniqueConstraint(fields=["number", "listing_id", "brand"], name="overruling_per_brand")]

    def __str__(self) -> str:
        return f"{self.number}: {self.listing_id}"

    @property
    def judgement(self) -> Judgement:
        reason = f"{'passed' if self.passed else 'rejected'} by the operator"
        return Judgement(self.passed, reason, {"rule": "operator", "author": self.author}, confirmed=self.passed)
