from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, Self

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.search import SearchVector
from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models import Article, Batch
from avito_parser.parsing.addresses import card_url
from avito_parser.parsing.models.sharing import SharedJSON, SharedText, sharing, text_pointer
from avito_parser.parsing.pages.values import Advert

# What the admin searches. A query uses an index only if it repeats its expression.
LISTING_WORDS = SearchVector("title", "seller", config="russian")
REASON_WORDS = SearchVector("reason", config="russian")

KEPT_PHOTOS = 5


class Listing(models.Model):
    """One row per Avito id, as last seen."""

    id = models.BigIntegerField(_("Avito id"), primary_key=True)
    title = models.TextField(_("title"), blank=True)
    price = models.BigIntegerField(_("price"), null=True, blank=True)
    seller = models.TextField(_("seller"), blank=True)
    # Kept here and not with each sighting, since the addresses are long and may differ at every load.
    search_photos = ArrayField(models.TextField(), verbose_name=_("photos in a search"), db_default=[], blank=True)
    card_photos = ArrayField(models.TextField(), verbose_name=_("photos on the card"), db_default=[], blank=True)
    first_seen_at = models.DateTimeField(_("first seen"), db_default=Now())
    removed_at = models.DateTimeField(_("found removed"), null=True, blank=True)

    class Meta:
        verbose_name = _("listing")
        verbose_name_plural = _("listings")
        indexes = [GinIndex(LISTING_WORDS, name="listing_words")]

    def __str__(self) -> str:
        return str(self.id)

    @property
    def photos(self) -> list[str]:
        """The card's are larger, but it may show fewer."""
        return [*self.card_photos, *self.search_photos[len(self.card_photos) :]]


def photos_of(listing_ids: Iterable[int]) -> dict[int, list[str]]:
    listings = Listing.objects.filter(pk__in=list(listing_ids)).exclude(search_photos=[], card_photos=[])
    return {each.pk: each.photos for each in listings.only("search_photos", "card_photos")}


class Text(models.Model):
    """Words that a listing's rows share. A row never changes: other words make another."""

    listing = models.ForeignKey(Listing, models.CASCADE, related_name="+", verbose_name=_("listing"))

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return str(self.listing_id)


class _PageText(Text):
    title = models.TextField(_("title"), blank=True)
    seller = models.TextField(_("seller"), blank=True)
    seller_id = models.TextField(_("seller's id"), blank=True)
    location = models.TextField(_("location"), blank=True)

    class Meta:
        abstract = True


class SearchText(_PageText):
    snippet = models.TextField(_("snippet"), blank=True)
    oem_number = models.TextField(_("number in the listing"), blank=True)

    class Meta:
        verbose_name = _("text in a search")
        verbose_name_plural = _("texts in searches")
        indexes = [GinIndex(LISTING_WORDS, name="search_text_words")]


class CardText(_PageText):
    description = models.TextField(_("description"), blank=True)
    characteristics = models.JSONField(_("characteristics"), default=dict, blank=True)

    class Meta:
        verbose_name = _("text of a card")
        verbose_name_plural = _("texts of cards")
        indexes = [GinIndex(LISTING_WORDS, name="card_text_words")]


class Grounds(Text):
    reason = models.TextField(_("reason"), blank=True)
    details = models.JSONField(_("details"), default=dict, blank=True)

    class Meta:
        verbose_name = verbose_name_plural = _("grounds of verdicts")
        indexes = [GinIndex(REASON_WORDS, name="grounds_words")]


class Sighting(models.Model):
    """A listing as one page showed it."""

    listing = models.ForeignKey(Listing, models.CASCADE, verbose_name=_("listing"))
    title = SharedText(_("title"))
    price = models.BigIntegerField(_("price"), null=True, blank=True)
    price_unit = models.TextField(_("price unit"), blank=True)
    price_is_from = models.BooleanField(_("price is “from”"), default=False)
    seller = SharedText(_("seller"))
    seller_id = SharedText(_("seller's id"))
    seller_rating = models.FloatField(_("seller's rating"), null=True, blank=True)
    seller_reviews = models.BigIntegerField(_("seller's reviews"), null=True, blank=True)
    location = SharedText(_("location"))
    published_text = models.TextField(_("date as shown"), blank=True)
    published_at = models.DateTimeField(_("published"), null=True, blank=True)
    seen_at = models.DateTimeField(_("seen"), db_default=Now())

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self.listing_id} {self.title}"

    @classmethod
    def of(cls, advert: Advert, **others: Any) -> Self:
        values = {name: value for name, value in asdict(advert).items() if value is not None and name != "photos"}
        return cls(listing_id=values.pop("id"), **values, **others)

    @property
    def url(self) -> str:
        return card_url(self.listing_id)


class Snapshot(Sighting):
    """One reading of a card."""

    text = text_pointer(CardText)
    description = SharedText(_("description"))
    views_total = models.BigIntegerField(_("views"), null=True, blank=True)
    views_per_day = models.FloatField(_("views a day"), null=True, blank=True)
    characteristics = SharedJSON(_("characteristics"))

    class Meta:
        verbose_name = _("card reading")
        verbose_name_plural = _("card readings")
        triggers = [sharing("text", CardText)]


class Finding(Sighting):
    """A listing in one measurement: what was seen and judged then, so that an old report never changes."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="findings", db_index=False, verbose_name=_("batch"))
    # Empty in a batch of listing ids.
    article = models.ForeignKey(
        Article,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="findings",
        db_index=False,
        verbose_name=_("part number"),
    )
    text = text_pointer(SearchText)
    snippet = SharedText(_("snippet"))
    oem_number = SharedText(_("number in the listing"))
    piece_price = models.FloatField(_("price of one piece"), null=True, blank=True)
    # Copied from an earlier measurement, and not read again in this one.
    price_is_old = models.BooleanField(_("price was not read again"), default=False)
    shows_number = models.BooleanField(_("shows the number"), null=True, blank=True)
    # From pages for which the site ignored the query.
    off_query = models.BooleanField(_("not found by the number"), default=False)
    promoted = models.BooleanField(_("promoted"), default=False)

    # The dealer's own listing, which is no part of the market.
    is_own = models.BooleanField(_("own listing"), default=False)

    # The verdict, which `validation.verdicts` derives from the results of the stages.
    passed = models.BooleanField(_("passed"), null=True, blank=True)
    # Empty while undecided, and where the earlier rules judged, which asked for no evidence.
    confirmed = models.BooleanField(_("confirmed"), null=True, blank=True)
    rejected_by = models.CharField(_("rejected by"), blank=True)
    grounds = text_pointer(Grounds)
    reason = SharedText(_("reason"), via="grounds")
    details = SharedJSON(_("details"), via="grounds")

    awaits_card = models.BooleanField(_("awaits its card"), default=False)
    # A card's users are found among the findings of its listing, which saves an index.
    card = models.ForeignKey(
        Snapshot, models.SET_NULL, null=True, blank=True, db_index=False, db_constraint=False, verbose_name=_("card")
    )
    card_failed = models.BooleanField(_("its card could not be read"), default=False)
    removed = models.BooleanField(_("removed"), default=False)

    class Meta:
        verbose_name = _("found listing")
        verbose_name_plural = _("found listings")
        constraints = [models.UniqueConstraint(fields=["article", "listing"], name="finding_once_per_article")]
        indexes = [
            # Without the id its entries repeat, and take a seventh of the room.
            models.Index(fields=["batch"], name="finding_in_batch"),
            models.Index(fields=["batch", "id"], condition=models.Q(article=None), name="finding_of_id_list"),
            models.Index(fields=["batch", "article"], condition=models.Q(awaits_card=True), name="finding_awaiting"),
            models.Index(fields=["id"], condition=models.Q(passed=None), name="finding_undecided"),
            models.Index(fields=["id"], condition=models.Q(removed=True), name="finding_removed"),
        ]
        triggers = [sharing("text", SearchText), sharing("grounds", Grounds)]

    @property
    def photos(self) -> list[str]:
        return self.listing.photos

    @property
    def awaits_ai(self) -> bool:
        """Of a judged finding. One that the model refused to read is undecided too, but with a reason."""
        return self.passed is None and not self.reason
