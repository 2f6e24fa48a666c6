from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from avito_parser.articles.models import Article, Part
from avito_parser.common.problem_field import ProblemField
from avito_parser.parsing.models import Search


class Confidence(models.TextChoices):
    HIGH = "high", pgettext_lazy("confidence", "high")
    LOW = "low", pgettext_lazy("confidence", "low")
    NONE = "none", pgettext_lazy("confidence", "none")


class Outcome(models.TextChoices):
    """What an answer comes to."""

    COMPLETED = "COMPLETED", _("Completed")
    # No confirmed offer in the part's own market, whichever that is.
    NO_ORIGINAL = "NO_ORIGINAL", _("No original found")
    ONLY_OWN = "ONLY_OWN", _("Only you sell it")
    UNDECIDED = "UNDECIDED", _("Not fully checked")
    # Only the earlier rules end so.
    REJECTED = "REJECTED", _("Too few passed")
    NO_RESULTS = "NO_RESULTS", _("No results")


class Answer(models.Model):
    """A part's verdicts and figures, as `validation.answers` derives them. Null is unknown.

    An article's is a record, and stops changing when the article ends. One with no article is current: the part's
    answer as of now, for all lists that have its search and its least price.
    """

    # The arrays that are emptied when the listings are pruned.
    OF_SINGLE_LISTINGS = (
        "offer_ids",
        "offer_sellers",
        "seller_prices",
        "review_listings",
        "review_prices",
        "review_stakes",
        "named_numbers",
        "named_by_listings",
        "named_by_sellers",
    )

    part = models.ForeignKey(Part, models.CASCADE, related_name="answers", db_index=False, verbose_name=_("part"))
    article = models.OneToOneField(
        Article, models.CASCADE, null=True, related_name="answer", verbose_name=_("part number")
    )
    search_path = models.CharField(_("search"), blank=True)
    least_price = models.PositiveIntegerField(_("least price"), default=0)

    # What it rests on. Nothing points back, so a search that is deleted must take its current answers with it.
    search = models.ForeignKey(
        Search, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False, verbose_name=_("search")
    )
    measured_at = models.DateTimeField(_("measured"), null=True)
    search_problem = ProblemField(_("doubt about the search"), blank=True)
    ai_checked = models.BooleanField(_("checked by AI"), null=True)
    # Each a `verdicts.Verdict`, in the search's order. Null once the listings are pruned.
    verdicts = models.JSONField(null=True, editable=False)
    reference_price = models.FloatField(_("reference price"), null=True)
    floor_price = models.FloatField(_("price floor"), null=True)

    # The figures, which are all unknown until the model's first answers are in.
    outcome = models.CharField(_("outcome"), choices=Outcome, blank=True)
    found = models.PositiveIntegerField(_("found"), null=True)
    passed = models.PositiveIntegerField(_("passed"), null=True)
    # These two are empty where the earlier rules judged, by which every listing that passed counted.
    confirmed = models.PositiveIntegerField(_("confirmed"), null=True)
    confidence = models.CharField(_("confidence"), choices=Confidence, blank=True)
    undecided = models.PositiveIntegerField(_("undecided"), null=True)
    failed_cards = models.PositiveIntegerField(_("cards that could not be read"), null=True)
    old_prices = models.PositiveIntegerField(_("prices not read again"), null=True)
    rejections = models.JSONField(_("rejections by rule"), default=dict)

    # Of the offers: listings that are confirmed, not removed and not the dealer's. Prices are for one piece.
    sellers = models.PositiveIntegerField(_("sellers"), null=True)
    lowest = models.FloatField(_("lowest price"), null=True)
    median = models.FloatField(_("median price"), null=True)
    highest = models.FloatField(_("highest price"), null=True)
    # Rising, so that any own price can be ranked. Null where the median is.
    prices = ArrayField(models.FloatField(), null=True, editable=False)
    views_per_day = models.FloatField(_("views a day"), null=True)
    listings_with_views = models.PositiveIntegerField(_("listings behind the views"), null=True)
    demand_from = models.DateTimeField(_("demand can be known from"), null=True)

    # The lowest and the median of the offers that are not to order, which alone a suggested price may follow.
    lowest_in_stock = models.FloatField(_("lowest price in stock"), null=True)
    median_in_stock = models.FloatField(_("median price in stock"), null=True)
    # Each seller's cheapest of those offers, rising, side by side. A seller with no name is null.
    stock_prices = ArrayField(models.FloatField(), null=True, editable=False)
    stock_listings = ArrayField(models.BigIntegerField(), null=True, editable=False)
    stock_sellers = ArrayField(models.BigIntegerField(null=True), null=True, editable=False)

    # Each market's offers. Those of the part's own market repeat the main figures.
    new_lowest = models.FloatField(null=True, editable=False)
    new_median = models.FloatField(null=True, editable=False)
    new_sellers = models.PositiveIntegerField(null=True, editable=False)
    new_cheapest_listing = models.BigIntegerField(null=True, editable=False)
    analog_lowest = models.FloatField(null=True, editable=False)
    analog_median = models.FloatField(null=True, editable=False)
    analog_sellers = models.PositiveIntegerField(null=True, editable=False)
    analog_cheapest_listing = models.BigIntegerField(null=True, editable=False)
    used_lowest = models.FloatField(null=True, editable=False)
    used_median = models.FloatField(null=True, editable=False)
    used_sellers = models.PositiveIntegerField(null=True, editable=False)
    used_cheapest_listing = models.BigIntegerField(null=True, editable=False)

    # The listings that a report links to.
    cheapest_listing = models.BigIntegerField(_("cheapest offer"), null=True)
    cheapest_shows_number = models.BooleanField(_("shows the number"), null=True)
    unconfirmed_listing = models.BigIntegerField(_("cheapest unconfirmed offer"), null=True)
    lowest_unconfirmed = models.FloatField(_("Cheapest unconfirmed, ₽"), null=True)
    too_cheap_listing = models.BigIntegerField(_("cheapest offer rejected for its price alone"), null=True)
    too_cheap_price = models.FloatField(_("Too cheap, ₽"), null=True)
    own_listing = models.BigIntegerField(_("own listing"), null=True)
    own_listed = models.FloatField(_("own listing's price"), null=True)

    # Since the search that ended at `compared_with`. Null where there is none to compare with.
    compared_with = models.DateTimeField(_("compared with"), null=True)
    changes = models.JSONField(_("changes"), null=True)
    moves = models.PositiveIntegerField(_("number of changes"), null=True)
    previous_median = models.FloatField(_("median in the last measurement"), null=True)
    lowest_change = models.FloatField(_("change of the lowest price"), null=True)
    # An own price above the lowest and up to this has been undercut since. It is infinite if there was no rival then.
    undercut_up_to = models.FloatField(null=True, editable=False)

    # How the part moves, by its whole searches. With too little history, a search from `movement_from` on will tell.
    days_on_market = models.FloatField(_("days on the market"), null=True)
    gone_per_month = models.FloatField(_("offers gone a month"), null=True)
    movement_from = models.DateTimeField(_("movement can be known from"), null=True)
    # The listings that count for it. Later answers read this of a record, so it outlasts pruning.
    offer_listings = ArrayField(models.BigIntegerField(), null=True, editable=False)

    # In a current answer, the listings that wait for the dealer's review, side by side with their prices and with the
    # money that each has at stake for one piece, the most first.
    review_listings = ArrayField(models.BigIntegerField(), default=list, db_default=[], editable=False)
    review_prices = ArrayField(models.FloatField(), default=list, db_default=[], editable=False)
    review_stakes = ArrayField(models.FloatField(), default=list, db_default=[], editable=False)

    # In a current answer, each further part number that a listing names, with that listing and its seller.
    named_numbers = ArrayField(models.CharField(), default=list, db_default=[], editable=False)
    named_by_listings = ArrayField(models.BigIntegerField(), default=list, db_default=[], editable=False)
    named_by_sellers = ArrayField(models.BigIntegerField(null=True), default=list, db_default=[], editable=False)

    # The offers that name a seller, side by side, so that ranking the rivals reads no listing: each one's sighting, its
    # seller, and its price if it is that seller's cheapest.
    offer_ids = ArrayField(models.BigIntegerField(), default=list, editable=False)
    offer_sellers = ArrayField(models.BigIntegerField(), default=list, editable=False)
    seller_prices = ArrayField(models.FloatField(null=True), default=list, editable=False)
    # In a current answer, a checksum of every seller's name and profile, to find those that a decision touches.
    seller_marks = ArrayField(models.IntegerField(), default=list, editable=False)

    class Meta:
        verbose_name = _("answer")
        verbose_name_plural = _("answers")
        constraints = [
            models.UniqueConstraint(
                fields=["part", "search_path", "least_price"],
                condition=models.Q(article=None),
                name="one_current_answer",
            )
        ]

    def __str__(self) -> str:
        return f"{self.passed}/{self.found}"


class StalePart(models.Model):
    """A note that a part's current answers are to be derived again. A part may have many, so no writer waits."""

    part = models.ForeignKey(Part, models.CASCADE, related_name="+")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.part_id)


class Edition(models.Model):
    """A digest of something that all answers depend on, as it was when they were last marked stale for it."""

    name = models.CharField(primary_key=True)
    digest = models.CharField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name
