import zlib
from collections.abc import Iterable
from typing import Any, Self

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.search import SearchVector
from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from avito_parser.common.problem_field import ProblemField
from avito_parser.parsing.pages.values import Advert

# What the admin searches. A query uses an index only if it repeats its expression.
LISTING_WORDS = SearchVector("title", "seller", config="russian")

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
    # Of its title and snippet in the latest search: see `wording_of`.
    wording = models.IntegerField(null=True, editable=False)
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


def wording_of(title: str, snippet: str) -> int:
    """A checksum that tells whether a listing has been rewritten since its card was read."""
    return zlib.crc32(f"{title}\n{snippet}".encode()) >> 1


class Text(models.Model):
    """Words that a listing's rows share. A row never changes: other words make another."""

    listing = models.ForeignKey(Listing, models.CASCADE, related_name="+", verbose_name=_("listing"))
    title = models.TextField(_("title"), blank=True)
    seller = models.TextField(_("seller"), blank=True)
    seller_id = models.TextField(_("seller's id"), blank=True)
    location = models.TextField(_("location"), blank=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.title


class SearchText(Text):
    snippet = models.TextField(_("snippet"), blank=True)
    oem_number = models.TextField(_("number in the listing"), blank=True)

    class Meta:
        verbose_name = _("text in a search")
        verbose_name_plural = _("texts in searches")
        indexes = [GinIndex(LISTING_WORDS, name="search_text_words")]


class CardText(Text):
    description = models.TextField(_("description"), blank=True)
    characteristics = models.JSONField(_("characteristics"), default=dict, blank=True)

    class Meta:
        verbose_name = _("text of a card")
        verbose_name_plural = _("texts of cards")
        indexes = [GinIndex(LISTING_WORDS, name="card_text_words")]


class Seller(models.Model):
    """One row per profile, or per name where there is no profile."""

    id = models.BigIntegerField(primary_key=True, help_text=_("A digest of the profile, or else of the name."))
    profile = models.TextField(_("seller's id"), blank=True)
    name = models.TextField(_("seller"), blank=True)

    class Meta:
        verbose_name = _("seller")
        verbose_name_plural = _("sellers")

    def __str__(self) -> str:
        return self.name or self.profile


class Search(models.Model):
    """A part's queries at one time."""

    query = models.CharField(_("part number"))
    # In the order in which they are searched. The first is `query`.
    queries = ArrayField(models.CharField(), verbose_name=_("queries"), default=list, db_default=[])
    # The number in each query, which may also hold a brand.
    numbers = ArrayField(models.CharField(), default=list, db_default=[], editable=False)
    # The path and filters, if they are not the usual ones.
    path = models.CharField(_("search"), blank=True)
    # Empty until its last page is saved, and for good if it failed or was cancelled.
    ended_at = models.DateTimeField(_("measured"), null=True, blank=True)
    found = models.PositiveIntegerField(_("found"), default=0)
    is_whole = models.BooleanField(_("whole"), default=False)
    # Why one that ended is not whole.
    problem = ProblemField(_("doubt about the search"), blank=True)
    is_pruned = models.BooleanField(_("listings pruned"), default=False)

    class Meta:
        verbose_name = _("search")
        verbose_name_plural = _("searches")

    def __str__(self) -> str:
        return self.query


class Shown(models.Model):
    """What a page showed of a listing, apart from its words."""

    listing = models.ForeignKey(Listing, models.CASCADE, verbose_name=_("listing"))
    price = models.BigIntegerField(_("price"), null=True, blank=True)
    price_unit = models.TextField(_("price unit"), blank=True)
    price_is_from = models.BooleanField(_("price is “from”"), default=False)
    is_reserved = models.BooleanField(_("reserved"), default=False, db_default=False)
    seller_rating = models.FloatField(_("seller's rating"), null=True, blank=True)
    seller_reviews = models.BigIntegerField(_("seller's reviews"), null=True, blank=True)
    published_text = models.TextField(_("date as shown"), blank=True)
    published_at = models.DateTimeField(_("published"), null=True, blank=True)
    seen_at = models.DateTimeField(_("seen"), db_default=Now())

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return str(self.listing_id)

    @classmethod
    def of(cls, advert: Advert, **others: Any) -> Self:
        names = {field.name for field in cls._meta.fields} - {"id"}
        values = {name: value for name, value in vars(advert).items() if name in names and value is not None}
        return cls(listing_id=advert.id, **values, **others)


# A text's users are found among the rows of its listing, which saves an index.
_TO_A_TEXT: dict[str, Any] = {"related_name": "+", "db_index": False, "db_constraint": False, "editable": False}


class Sighting(Shown):
    """A listing as one search showed it. Ids give the search's order."""

    search = models.ForeignKey(
        Search, models.CASCADE, related_name="sightings", db_index=False, verbose_name=_("search")
    )
    text = models.ForeignKey(SearchText, models.DO_NOTHING, **_TO_A_TEXT)
    # From pages for which the site ignored the query.
    off_query = models.BooleanField(_("not found by the number"), default=False)
    promoted = models.BooleanField(_("promoted"), default=False)

    class Meta:
        verbose_name = _("found listing")
        verbose_name_plural = _("found listings")
        constraints = [models.UniqueConstraint(fields=["search", "listing"], name="sighting_once_per_search")]


class Snapshot(Shown):
    """One reading of a card."""

    text = models.ForeignKey(CardText, models.DO_NOTHING, **_TO_A_TEXT)
    views_total = models.BigIntegerField(_("views"), null=True, blank=True)
    views_per_day = models.FloatField(_("views a day"), null=True, blank=True)
    # The listing's `wording` when the card was read.
    wording = models.IntegerField(null=True, editable=False)

    class Meta:
        verbose_name = _("card reading")
        verbose_name_plural = _("card readings")
