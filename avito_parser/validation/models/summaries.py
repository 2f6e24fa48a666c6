from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from avito_parser.articles.models import Article
from avito_parser.parsing.models import Finding


class Confidence(models.TextChoices):
    HIGH = "high", pgettext_lazy("confidence", "high")
    LOW = "low", pgettext_lazy("confidence", "low")
    NONE = "none", pgettext_lazy("confidence", "none")


def _pointer(verbose_name: Any) -> Any:
    """One of the article's own findings, which go when it goes. Empty once the batch is pruned."""
    options: dict[str, Any] = {"null": True, "related_name": "+", "db_index": False, "db_constraint": False}
    return models.ForeignKey(Finding, models.DO_NOTHING, verbose_name=verbose_name, **options)


class Summary(models.Model):
    """A checked article's figures, kept up to date so that a report can sort by any of them at once.

    Prices are for one piece, among listings that are confirmed and not removed. Null is unknown.
    """

    article = models.OneToOneField(
        Article, models.CASCADE, primary_key=True, related_name="summary", verbose_name=_("part number")
    )
    found = models.PositiveIntegerField(_("found"))
    passed = models.PositiveIntegerField(_("passed"))
    # These two are empty where the earlier rules judged, by which every listing that passed counted.
    confirmed = models.PositiveIntegerField(_("confirmed"), null=True)
    confidence = models.CharField(_("confidence"), choices=Confidence, blank=True)
    failed_cards = models.PositiveIntegerField(_("cards that could not be read"), default=0)
    old_prices = models.PositiveIntegerField(_("prices not read again"), default=0)
    undecided = models.PositiveIntegerField(_("undecided"))
    sellers = models.PositiveIntegerField(_("sellers"))
    lowest = models.FloatField(_("lowest price"), null=True)
    median = models.FloatField(_("median price"), null=True)
    highest = models.FloatField(_("highest price"), null=True)
    previous_median = models.FloatField(_("median in the last measurement"), null=True)
    views_per_day = models.FloatField(_("views a day"), null=True)
    listings_with_views = models.PositiveIntegerField(_("listings behind the views"))
    cheapest = _pointer(_("cheapest offer"))
    cheapest_unconfirmed = _pointer(_("cheapest unconfirmed offer"))
    too_cheap = _pointer(_("cheapest offer rejected for its price alone"))
    # What a report shows of those three. It is copied, because it outlives them.
    cheapest_listing = models.BigIntegerField(_("cheapest offer"), null=True)
    cheapest_shows_number = models.BooleanField(_("shows the number"), null=True)
    unconfirmed_listing = models.BigIntegerField(_("cheapest unconfirmed offer"), null=True)
    lowest_unconfirmed = models.FloatField(_("Cheapest unconfirmed, ₽"), null=True)
    too_cheap_listing = models.BigIntegerField(_("cheapest offer rejected for its price alone"), null=True)
    too_cheap_price = models.FloatField(_("Too cheap, ₽"), null=True)
    # The dealer's cheapest listing, and the place of their price among the confirmed offers.
    own_listed = models.FloatField(_("own listing's price"), null=True)
    own_listing = models.BigIntegerField(_("own listing"), null=True)
    rank = models.PositiveIntegerField(_("rank"), null=True)
    # Since the measurement at `compared_with`. Null where there is none to compare with.
    compared_with = models.DateTimeField(_("compared with"), null=True)
    changes = models.JSONField(_("changes"), null=True)
    moves = models.PositiveIntegerField(_("number of changes"), null=True)
    lowest_change = models.FloatField(_("change of the lowest price"), null=True)
    undercut = models.BooleanField(_("undercut"), default=False)
    demand_from = models.DateTimeField(_("demand can be known from"), null=True)
    # The offers that name a seller, side by side, so that ranking the rivals reads no listing. A seller is a digest of
    # the profile or name, and only its cheapest offer has a price.
    offer_ids = ArrayField(models.BigIntegerField(), default=list, editable=False)
    offer_sellers = ArrayField(models.BigIntegerField(), default=list, editable=False)
    seller_prices = ArrayField(models.FloatField(null=True), default=list, editable=False)
    rejections = models.JSONField(_("rejections by rule"), default=dict)

    class Meta:
        verbose_name = _("summary")
        verbose_name_plural = _("summaries")

    def __str__(self) -> str:
        return f"{self.passed}/{self.found}"
