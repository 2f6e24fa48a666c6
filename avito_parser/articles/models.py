from itertools import pairwise
from typing import Any

import pgtrigger
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from avito_parser.common.brands import brand_key
from avito_parser.fleet.models import Leased, held_index


class State(models.TextChoices):
    NEW = "NEW", _("New")
    CATALOG_PARSING = "CATALOG_PARSING", _("Searching")
    CATALOG_PARSED = "CATALOG_PARSED", _("Searched")
    VALIDATING = "VALIDATING", _("Checking")
    VALIDATED = "VALIDATED", _("Checked")
    OBJECT_PARSING = "OBJECT_PARSING", _("Reading cards")
    COMPLETED = "COMPLETED", _("Completed")
    NO_RESULTS = "NO_RESULTS", _("No results")
    REJECTED = "REJECTED", _("Too few passed")
    FAILED = "FAILED", _("Failed")
    CANCELLED = "CANCELLED", _("Cancelled")


OPEN_STATES = [
    State.NEW,
    State.CATALOG_PARSING,
    State.CATALOG_PARSED,
    State.VALIDATING,
    State.VALIDATED,
    State.OBJECT_PARSING,
]
AWAITING_VALIDATION = [State.CATALOG_PARSED, State.VALIDATING, State.VALIDATED]
NEEDS_VALIDATOR = models.Q(state__in=AWAITING_VALIDATION) | models.Q(awaits_validator=True)
# Reaching these shows only that a worker took the article, not that any work got done.
JUST_TAKEN = [State.CATALOG_PARSING, State.VALIDATING]
MEASURED_STATES = [State.COMPLETED, State.NO_RESULTS, State.REJECTED]
TRANSITIONS = [
    *pairwise([*OPEN_STATES, State.COMPLETED]),
    (State.CATALOG_PARSING, State.NO_RESULTS),
    (State.VALIDATING, State.REJECTED),
    *((state, end) for state in OPEN_STATES for end in (State.FAILED, State.CANCELLED)),
]


# The same for a batch made in the console, by the API or by a command.
LONGEST_NAME, MOST_PRIORITY, MOST_CARDS, MOST_PRICE, MOST_SHOP_DAYS = 200, 100, 5000, 10**9, 365
USUAL_PHOTO_LIMIT, MOST_PHOTO_LIMIT, MOST_BUDGET = 3, 20, 10**6


class Batch(models.Model):
    """One upload, and so one measurement."""

    name = models.CharField(_("name"))
    priority = models.SmallIntegerField(_("priority"), default=0, help_text=_("A higher one goes first."))
    card_limit = models.PositiveIntegerField(_("cards to read, cheapest first"), null=True, blank=True)
    cards_until_sure = models.BooleanField(_("cards only until the lowest price is sure"), default=False)
    # Empty if the batch asks for no shop prices.
    shop_days = models.PositiveSmallIntegerField(_("shop offers within, days"), null=True, blank=True)
    cards_only = models.BooleanField(_("cards only, with no search"), default=False)
    least_price = models.PositiveIntegerField(_("least price"), null=True, blank=True)
    # The path and filters of the search, if they are not the usual ones.
    search_path = models.CharField(_("search"), blank=True, default="")
    # For a scheduled run: the batch whose schedule made it.
    repeats = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("repeat of")
    )
    # For a batch that measures another again: the upload that it goes back to.
    first = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("first batch")
    )
    # For a batch that only judges stored listings again: the batch that found them, and when.
    judges = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("batch judged again")
    )
    measured_at = models.DateTimeField(_("measured"), null=True, blank=True)
    created_at = models.DateTimeField(_("created"), db_default=Now())
    cancelled_at = models.DateTimeField(_("cancelled"), null=True, blank=True)
    # From then on it has its figures, and no listings.
    pruned_at = models.DateTimeField(_("listings pruned"), null=True, blank=True)
    # How many offers of a part the model may see the photos of. 0 is no photo check.
    photo_limit = models.PositiveSmallIntegerField(_("photo checks for a part"), default=0)
    ai_budget = models.FloatField(_("AI budget, $"), null=True, blank=True)
    skips_ai = models.BooleanField(_("goes on without the AI"), default=False)
    tokens_read = models.PositiveBigIntegerField(_("AI tokens in"), default=0)
    tokens_written = models.PositiveBigIntegerField(_("AI tokens out"), default=0)

    class Meta:
        verbose_name = _("batch")
        verbose_name_plural = _("batches")

    def __str__(self) -> str:
        return self.name

    @property
    def judge_only(self) -> bool:
        return self.measured_at is not None


class RepeatChoice(models.Model):
    """The rows of a batch that its repeat measures, in their order, if not all of them."""

    batch = models.OneToOneField(Batch, models.CASCADE, primary_key=True, related_name="repeat_choice")
    query = models.CharField()
    article_ids = ArrayField(models.BigIntegerField())

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.query


class ImportNote(models.Model):
    """A line of the upload that was refused, skipped or only partly read."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="notes", verbose_name=_("batch"))
    kind = models.CharField(
        _("kind"), choices=[("refused", _("refused")), ("skipped", _("skipped")), ("warning", _("warning"))]
    )
    sheet = models.CharField(_("sheet"), blank=True)
    line = models.PositiveIntegerField(_("line"))
    value = models.CharField(_("value"), blank=True)
    reason = models.CharField(_("reason"))

    class Meta:
        verbose_name = _("import note")
        verbose_name_plural = _("import notes")

    def __str__(self) -> str:
        return f"{self.line}: {self.reason}"


class UploadRow(models.Model):
    """A row of the upload as the file had it, so that the list can be handed back. Ids give the order."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="upload", db_index=False)
    sheet = models.CharField(blank=True)
    line = models.PositiveIntegerField()
    cells = models.JSONField()
    is_header = models.BooleanField(default=False)
    # Of the article that the row stands for, if any.
    normalized = models.CharField(blank=True)
    brand = models.CharField(blank=True)

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["batch", "id"], name="upload_row_in_batch")]

    def __str__(self) -> str:
        return f"{self.sheet} {self.line}"


class ColumnChoice(models.Model):
    """The columns that the dealer chose, for the next file with the same headings."""

    signature = models.CharField(primary_key=True)
    headings = models.CharField(_("headings"))
    # By role, from 0.
    columns = models.JSONField(_("columns"))

    class Meta:
        verbose_name = _("choice of columns")
        verbose_name_plural = _("choices of columns")

    def __str__(self) -> str:
        return self.headings


class ArticleQuerySet(models.QuerySet["Article"]):
    def move_to(self, state: State, **changes: Any) -> int:
        return self.update(state=state, state_changed_at=Now(), **changes)

    def of_part(self, normalized: str, brand: str) -> "ArticleQuerySet":
        """In every batch, however its brand was spelt there."""
        same = self.filter(normalized=normalized)
        spellings = same.values_list("brand", flat=True).distinct()
        return same.filter(brand__in=[each for each in spellings if brand_key(each) == brand_key(brand)])


class Article(Leased):
    """One part number, under one brand, in one batch. The lease is a validator's."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="articles", verbose_name=_("batch"), db_index=False)
    number = models.CharField(_("part number"))
    normalized = models.CharField(_("normalised number"))
    brand = models.CharField(_("brand"), blank=True)
    name = models.CharField(_("name"), blank=True)
    cost = models.DecimalField(_("cost"), max_digits=14, decimal_places=2, null=True, blank=True)
    own_price = models.DecimalField(_("own price"), max_digits=14, decimal_places=2, null=True, blank=True)
    stock = models.PositiveIntegerField(_("stock"), null=True, blank=True)
    # The batch's, copied so that one index orders the validators' queue.
    priority = models.SmallIntegerField(_("priority"), default=0)
    state = models.CharField(_("state"), choices=State, default=State.NEW)
    state_changed_at = models.DateTimeField(_("state changed"), db_default=Now())
    # Why a search that ended may not have given the whole truth.
    search_problem = models.TextField(_("doubt about the search"), blank=True)
    ai_checked = models.BooleanField(_("checked by AI"), null=True, blank=True)
    reference_price = models.FloatField(_("reference price"), null=True, blank=True)
    floor_price = models.FloatField(_("price floor"), null=True, blank=True)
    # What the rules learnt of the part from the search, kept for judging its cards.
    origin = models.JSONField(_("maker as inferred"), db_default={}, blank=True)
    sought = models.JSONField(_("part as inferred"), db_default={}, blank=True)
    # Set when a larger question has timed out.
    listings_per_request = models.PositiveSmallIntegerField(_("listings in a request"), null=True, blank=True)
    # Past its validation, it has a question for the model or needs another round of cards.
    awaits_validator = models.BooleanField(_("awaits a validator"), default=False)

    objects = ArticleQuerySet.as_manager()

    class Meta:
        verbose_name = _("part number")
        verbose_name_plural = _("part numbers")
        constraints = [models.UniqueConstraint(fields=["normalized", "batch", "brand"], name="article_once_per_brand")]
        indexes = [
            held_index(),
            models.Index(fields=["batch", "id"], name="article_in_batch"),
            models.Index(fields=["-priority", "id"], condition=NEEDS_VALIDATOR, name="article_queue"),
            models.Index(fields=["batch"], condition=models.Q(state__in=OPEN_STATES), name="article_open"),
            models.Index(
                fields=["state_changed_at"], condition=~models.Q(state__in=JUST_TAKEN), name="article_progress"
            ),
        ]
        triggers = [
            pgtrigger.FSM(
                name="states_move_forward",
                field="state",
                transitions=[(old.value, new.value) for old, new in TRANSITIONS],
            )
        ]

    def __str__(self) -> str:
        return self.number

    def move_to(self, state: State, **changes: Any) -> None:
        Article.objects.filter(pk=self.pk).move_to(state, **changes)
        self.state = state
