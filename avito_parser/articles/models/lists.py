from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models.functions import Lower, Now
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models.parts import Condition, Part, PartRow
from avito_parser.articles.models.uploads import Upload

# The limits are the same in the console, in the API and for a command.
LONGEST_NAME = 200
MOST_PRIORITY = 100
MOST_CARDS = 5000
MOST_PRICE = 10**9
MOST_SHOP_DAYS = 365
USUAL_PHOTO_LIMIT = 3
MOST_PHOTO_LIMIT = 20
MOST_BUDGET = 10**6


def between(least: int, most: int) -> list[Any]:
    """A number's validators. The console's forms and the API's schemas take their bounds from them."""
    return [MinValueValidator(least), MaxValueValidator(most)]


class Options(models.Model):
    """How parts are to be measured. A batch takes its list's options as they are when it is made."""

    priority = models.SmallIntegerField(
        _("priority"),
        default=0,
        validators=between(-MOST_PRIORITY, MOST_PRIORITY),
        help_text=_("A higher one goes first."),
    )
    card_limit = models.PositiveIntegerField(
        _("cards to read, cheapest first"), null=True, blank=True, validators=between(0, MOST_CARDS)
    )
    cards_until_sure = models.BooleanField(_("cards only until the lowest price is sure"), default=False)
    # Empty if no shop is to be asked.
    shop_days = models.PositiveSmallIntegerField(
        _("shop offers within, days"), null=True, blank=True, validators=between(0, MOST_SHOP_DAYS)
    )
    least_price = models.PositiveIntegerField(
        _("least price"), null=True, blank=True, validators=between(0, MOST_PRICE)
    )
    # The path and filters of the search, if they are not the usual ones.
    search_path = models.CharField(_("search"), blank=True, default="")
    # How many offers of a part the model may see the photos of. 0 is no photo check.
    photo_limit = models.PositiveSmallIntegerField(
        _("photo checks for a part"), default=0, validators=between(0, MOST_PHOTO_LIMIT)
    )
    ai_budget = models.FloatField(_("AI budget, $"), null=True, blank=True, validators=between(0, MOST_BUDGET))
    # Of the rows that do not say.
    condition = models.CharField(_("condition"), choices=Condition, blank=True, default="")
    searches_cross_numbers = models.BooleanField(_("search cross numbers too"), default=False)

    class Meta:
        abstract = True

    @property
    def options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in OPTION_FIELDS}


OPTION_FIELDS = tuple(field.name for field in Options._meta.fields)


class PartList(Options):
    """The dealer's parts under a name, as the latest upload gave them. The permissions on batches cover it."""

    name = models.CharField(_("name"), max_length=LONGEST_NAME)
    upload = models.ForeignKey(Upload, models.PROTECT, null=True, blank=True, related_name="lists")
    created_at = models.DateTimeField(_("created"), db_default=Now())

    class Meta:
        verbose_name = _("list")
        verbose_name_plural = _("lists")
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(
                Lower("name"), name="list_name_once", violation_error_message=_("Another list has this name.")
            )
        ]

    def __str__(self) -> str:
        return self.name


class ListRow(PartRow):
    """A part in a list. Ids give the file's order. Two rows share a part only if their parts were merged."""

    part_list = models.ForeignKey(PartList, models.CASCADE, related_name="rows", db_index=False)
    part = models.ForeignKey(Part, models.PROTECT, related_name="rows", verbose_name=_("part"))
    # The dealer's own listings of the part.
    ad_ids = ArrayField(models.BigIntegerField(), verbose_name=_("Avito ids"), default=list, db_default=[], blank=True)

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(fields=["part_list", "id"], name="row_in_list"),
            GinIndex(fields=["ad_ids"], name="row_ad_ids"),
        ]
