from itertools import pairwise
from typing import Any

import pgtrigger
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models.lists import Options, PartList
from avito_parser.articles.models.parts import Part, PartRow
from avito_parser.articles.models.uploads import Upload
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


class BatchQuerySet(models.QuerySet["Batch"]):
    def own(self) -> "BatchQuerySet":
        """Those that the user asked for: all but the turns of a watch."""
        return self.exclude(kind=Batch.Kind.WATCH)


class Batch(Options):
    """An order to measure some parts, and the record of what came of it."""

    class Kind(models.TextChoices):
        UPLOAD = "upload", _("an upload")
        AGAIN = "again", _("measured again")
        REPEAT = "repeat", _("a repeat")
        REFRESH = "refresh", _("a refresh")
        WATCH = "watch", _("a turn of the watch")
        CARDS = "cards", _("cards only, with no search")
        JUDGE = "judge", _("judged again, with no page loaded")
        IDS = "ids", _("listing ids")

    # The kinds that search for their parts. The other two of part numbers use searches that are stored.
    SEARCHING = (Kind.UPLOAD, Kind.AGAIN, Kind.REPEAT, Kind.REFRESH, Kind.WATCH)
    # With `cards_until_sure`, these load no card whose earlier reading still holds.
    THRIFTY = (Kind.REFRESH, Kind.WATCH)

    name = models.CharField(_("name"))
    kind = models.CharField(_("kind"), choices=Kind, default=Kind.UPLOAD.value)
    # Empty for listing ids.
    part_list = models.ForeignKey(
        PartList, models.PROTECT, null=True, blank=True, related_name="batches", verbose_name=_("list")
    )
    # The file that its rows came from.
    upload = models.ForeignKey(Upload, models.PROTECT, null=True, blank=True, related_name="batches")
    source = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("made from")
    )
    created_at = models.DateTimeField(_("created"), db_default=Now())
    cancelled_at = models.DateTimeField(_("cancelled"), null=True, blank=True)
    # From then on it has its figures, and no listings.
    pruned_at = models.DateTimeField(_("listings pruned"), null=True, blank=True)
    skips_ai = models.BooleanField(_("goes on without the AI"), default=False)
    # Once it has loaded this many pages, its open tasks wait.
    page_limit = models.PositiveIntegerField(_("most pages"), null=True, blank=True)
    pages = models.PositiveIntegerField(_("pages loaded"), db_default=0)
    # A turn of the watch that reads only cards, of searches that are stored.
    is_for_demand = models.BooleanField(db_default=False, default=False, editable=False)
    # If a watch's turn outlasts its day: when it was last carried over to a new one, and its pages by then.
    carried_at = models.DateTimeField(null=True, editable=False)
    carried_pages = models.PositiveIntegerField(db_default=0, editable=False)
    tokens_read = models.PositiveBigIntegerField(_("AI tokens in"), default=0)
    tokens_written = models.PositiveBigIntegerField(_("AI tokens out"), default=0)

    objects = BatchQuerySet.as_manager()

    class Meta:
        verbose_name = _("batch")
        verbose_name_plural = _("batches")
        indexes = [models.Index(fields=["id"], condition=~models.Q(kind="watch"), name="batch_own")]

    def __str__(self) -> str:
        return self.name

    @property
    def is_cards_only(self) -> bool:
        return self.kind == Batch.Kind.CARDS or self.is_for_demand


class ArticleQuerySet(models.QuerySet["Article"]):
    def move_to(self, state: State, **changes: Any) -> int:
        return self.update(state=state, state_changed_at=Now(), **changes)


class Article(PartRow, Leased):
    """One part's way through one batch. The lease is a validator's."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="articles", verbose_name=_("batch"), db_index=False)
    part = models.ForeignKey(Part, models.PROTECT, related_name="articles", verbose_name=_("part"), db_index=False)
    # Named by text, since it lies in the layer above. Empty if the article was to use a search that never ended.
    search = models.ForeignKey(
        "parsing.Search", models.PROTECT, null=True, blank=True, related_name="articles", verbose_name=_("search")
    )
    # The batch's, copied so that one index orders the validators' queue.
    priority = models.SmallIntegerField(_("priority"), default=0)
    # At one priority a lower wave goes first, with all its cards.
    wave = models.BigIntegerField(db_default=0, editable=False)
    state = models.CharField(_("state"), choices=State, default=State.NEW)
    state_changed_at = models.DateTimeField(_("state changed"), db_default=Now())
    ai_checked = models.BooleanField(_("checked by AI"), null=True, blank=True)
    # What came of the cards that it asked for: the readings' ids, and the listings that gave none.
    cards = ArrayField(models.BigIntegerField(), db_default=[], editable=False)
    removed_listings = ArrayField(models.BigIntegerField(), db_default=[], editable=False)
    failed_listings = ArrayField(models.BigIntegerField(), db_default=[], editable=False)
    # By listing id, why the model gave no answer about its text, or about its photos.
    unanswered_texts = models.JSONField(db_default={}, editable=False)
    unanswered_photos = models.JSONField(db_default={}, editable=False)
    # Set when a larger question has timed out.
    listings_per_request = models.PositiveSmallIntegerField(_("listings in a request"), null=True, blank=True)
    # Past its validation, it has a question for the model or needs another round of cards.
    awaits_validator = models.BooleanField(_("awaits a validator"), default=False)

    objects = ArticleQuerySet.as_manager()

    class Meta:
        verbose_name = _("part number")
        verbose_name_plural = _("part numbers")
        indexes = [
            held_index(),
            models.Index(fields=["batch", "id"], name="article_in_batch"),
            models.Index(fields=["part", "id"], name="article_of_part"),
            models.Index(fields=["-priority", "wave", "id"], condition=NEEDS_VALIDATOR, name="article_queue"),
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

    def move_to(self, state: State, **changes: Any) -> None:
        Article.objects.filter(pk=self.pk).move_to(state, **changes)
        self.state = state
