"""The rules by which prices are suggested."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models.functions import Coalesce, Lower
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models import PartList

_PERCENT = [MinValueValidator(0), MaxValueValidator(90)]
_MAY_BE_OFF = _("Leave it empty to turn this guard off.")


class PricingRule(models.Model):
    """How a price is suggested. One with neither a brand nor a list is the default; with no such row, these hold."""

    class Base(models.TextChoices):
        LOWEST = "lowest", _("the lowest price")
        MEDIAN = "median", _("the median price")

    class Rounding(models.TextChoices):
        ROUBLE = "1", _("to a rouble")
        TEN = "10", _("to 10 ₽")
        FIFTY = "50", _("to 50 ₽")
        NINETY = "90", _("to end in 90")

    brand = models.CharField(_("brand"), max_length=200, blank=True, default="")
    part_list = models.ForeignKey(
        PartList, models.CASCADE, null=True, blank=True, related_name="+", verbose_name=_("list")
    )

    base = models.CharField(_("under"), choices=Base, default=Base.LOWEST.value)
    under_percent = models.FloatField(_("by, %"), default=1, validators=_PERCENT)
    under_roubles = models.PositiveIntegerField(_("and by, ₽"), default=0)
    rounding = models.CharField(_("rounding"), choices=Rounding, default=Rounding.ROUBLE.value)
    rivals_left_out = models.TextField(
        _("rivals to leave out"), blank=True, default="", help_text=_("A name or a profile's address on each line.")
    )

    margin_percent = models.FloatField(
        _("least margin over the cost, %"), default=10, validators=[MinValueValidator(0), MaxValueValidator(1000)]
    )
    margin_roubles = models.PositiveIntegerField(_("and at least, ₽"), default=0)
    drop_percent = models.FloatField(
        _("with no cost, at most under the last price that you set, %"),
        default=15,
        null=True,
        blank=True,
        validators=_PERCENT,
        help_text=_MAY_BE_OFF,
    )
    step_percent = models.FloatField(
        _("greatest step, %"), default=15, null=True, blank=True, validators=_PERCENT, help_text=_MAY_BE_OFF
    )
    lone_percent = models.FloatField(
        _("an offer is lone if it is under the next seller's by over, %"),
        default=25,
        null=True,
        blank=True,
        validators=_PERCENT,
        help_text=_MAY_BE_OFF,
    )
    most_days = models.PositiveSmallIntegerField(
        _("greatest age of the prices, days"), default=7, null=True, blank=True, help_text=_MAY_BE_OFF
    )

    class Meta:
        verbose_name = verbose_name_plural = _("pricing rule")
        constraints = [
            models.UniqueConstraint(
                Lower("brand"),
                Coalesce("part_list", 0, output_field=models.BigIntegerField()),
                name="pricing_rule_once",
            )
        ]

    def __str__(self) -> str:
        return self.brand or str(self.part_list or gettext("The default rule"))

    @property
    def rival_names(self) -> list[str]:
        return [line.strip() for line in self.rivals_left_out.splitlines() if line.strip()]
