from datetime import timedelta

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Case, F, Q, Value, When
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models import Article, Batch
from avito_parser.fleet.models import Leased, held_index
from avito_parser.parsing.models.listings import Listing, Search, Snapshot


class TaskStatus(models.TextChoices):
    PENDING = "pending", _("pending")
    PROCESSING = "processing", _("processing")
    COMPLETED = "completed", _("completed")
    INVALID = "invalid", _("removed")
    FAILED = "failed", _("failed")
    CANCELLED = "cancelled", _("cancelled")


IN_QUEUE = Q(outcome="", is_parked=False)
QUEUE_ORDER = ("-priority", "wave", "id")


class Task(Leased):
    priority = models.SmallIntegerField(_("priority"), default=0)
    # The earliest among the articles that wait for it.
    wave = models.BigIntegerField(db_default=0, editable=False)
    # Every batch that waits for it is at its limit of pages.
    is_parked = models.BooleanField(db_default=False, editable=False)
    # Empty while the task is open. Whether it is then pending or processing follows from its lease alone.
    outcome = models.CharField(_("outcome"), choices=TaskStatus.choices[2:], blank=True)
    status = models.GeneratedField(
        expression=Case(
            When(~Q(outcome=""), then=F("outcome")),
            When(worker__isnull=True, then=Value(TaskStatus.PENDING.value)),
            default=Value(TaskStatus.PROCESSING.value),
        ),
        output_field=models.CharField(),
        db_persist=True,
        choices=TaskStatus,
        verbose_name=_("status"),
    )
    created_at = models.DateTimeField(_("created"), db_default=Now())
    finished_at = models.DateTimeField(_("finished"), null=True, blank=True)
    last_trouble_at = models.DateTimeField(_("last trouble"), null=True, blank=True)
    own_trouble = models.DurationField(_("trouble while others succeeded"), default=timedelta)
    proxies_lost = models.PositiveIntegerField(_("proxies lost"), default=0)
    good_proxies_lost = models.PositiveIntegerField(_("good proxies lost"), default=0)

    class Meta:
        abstract = True

    @property
    def label(self) -> str:
        """Unique across both tables."""
        return f"{self._meta.model_name}-{self.pk}"


def _queue_indexes() -> list[models.Index]:
    # Partial, so that finished rows cost a claim nothing.
    return [
        held_index(),
        models.Index(fields=["is_parked", *QUEUE_ORDER], condition=Q(outcome=""), name="%(class)s_queue"),
        models.Index(fields=["finished_at"], name="%(class)s_finished"),
        models.Index(fields=["id"], condition=Q(outcome="failed"), name="%(class)s_failed"),
    ]


def _finished_is_not_held() -> models.CheckConstraint:
    return models.CheckConstraint(condition=Q(outcome="") | Q(worker=None), name="%(class)s_finished_is_not_held")


class CatalogTask(Task):
    search = models.OneToOneField(Search, models.CASCADE, related_name="task", verbose_name=_("search"))
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="search_tasks", verbose_name=_("batch"))
    # It counts the pages of all the search's queries.
    checkpoint = models.PositiveIntegerField(_("last page done"), default=0)
    # The query in hand: its place, the checkpoint at which it began, and the listings that it has shown.
    query_place = models.PositiveSmallIntegerField(default=0, db_default=0, editable=False)
    query_start = models.PositiveIntegerField(default=0, db_default=0, editable=False)
    query_listings = ArrayField(models.BigIntegerField(), db_default=[], editable=False)
    last_page_was_stale = models.BooleanField(_("last page brought nothing new"), default=False)
    total = models.BigIntegerField(_("results by the site's count"), null=True, blank=True)
    # The new listings on each of the latest pages that did not show the number.
    blind_pages = ArrayField(models.PositiveIntegerField(), db_default=[], editable=False)

    class Meta:
        verbose_name = _("search task")
        verbose_name_plural = _("search tasks")
        indexes = _queue_indexes()
        constraints = [_finished_is_not_held()]

    def __str__(self) -> str:
        return f"search task {self.pk}"

    @property
    def query(self) -> str:
        """The query in hand."""
        return self.search.queries[self.query_place]

    @property
    def next_page(self) -> int:
        return self.checkpoint - self.query_start + 1


class ObjectTask(Task):
    listing = models.ForeignKey(Listing, models.CASCADE, related_name="tasks", verbose_name=_("listing"))

    class Meta:
        verbose_name = _("card task")
        verbose_name_plural = _("card tasks")
        indexes = _queue_indexes()
        constraints = [
            _finished_is_not_held(),
            models.UniqueConstraint(fields=["listing"], condition=Q(outcome=""), name="one_open_task_per_listing"),
        ]

    def __str__(self) -> str:
        return f"card task {self.pk}"


class CardRequest(models.Model):
    """A batch's wish for a listing's card, and what came of it. Many may wait for the listing's one task.

    An article's requests are folded into it when it ends, but for those that failed. A batch of ids is its requests.
    """

    class Outcome(models.TextChoices):
        WAITING = "waiting", _("pending")
        READ = "read", _("completed")
        REMOVED = "removed", _("removed")
        FAILED = "failed", _("failed")
        CANCELLED = "cancelled", _("cancelled")

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="card_requests", db_index=False)
    # Empty in a batch of listing ids.
    article = models.ForeignKey(Article, models.CASCADE, null=True, related_name="card_requests")
    listing = models.ForeignKey(Listing, models.CASCADE, related_name="requests")
    outcome = models.CharField(choices=Outcome, default=Outcome.WAITING.value)
    # Empty again once the batch is pruned.
    card = models.ForeignKey(
        Snapshot, models.DO_NOTHING, null=True, related_name="+", db_index=False, db_constraint=False
    )

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(fields=["batch", "id"], name="card_request_in_batch"),
            models.Index(fields=["batch", "article"], condition=Q(outcome="waiting"), name="card_request_waiting"),
        ]

    def __str__(self) -> str:
        return f"{self.listing_id}: {self.outcome}"


class Probe(Leased):
    """One search and one card, outside any batch, to see whether the site can be read."""

    number = models.CharField(_("part number"))
    # Each page that came, walls included, as `parsing.probing` describes it.
    visits = models.JSONField(default=list)
    # The card to read, once the search has given one.
    listing_id = models.BigIntegerField(_("Avito id"), null=True, blank=True)
    created_at = models.DateTimeField(_("created"), db_default=Now())
    finished_at = models.DateTimeField(_("finished"), null=True, blank=True)

    class Meta:
        verbose_name = _("probe")
        verbose_name_plural = _("probes")

    def __str__(self) -> str:
        return f"probe {self.pk}"


class ViewCount(models.Model):
    """What the next measurement of demand needs of a deleted card reading."""

    listing_id = models.BigIntegerField(_("Avito id"), db_index=True)
    views_total = models.BigIntegerField(_("views"))
    seen_at = models.DateTimeField(_("seen"))

    class Meta:
        verbose_name = _("kept view count")
        verbose_name_plural = _("kept view counts")

    def __str__(self) -> str:
        return f"{self.listing_id}: {self.views_total}"


class TaskTally(models.Model):
    """How many finished card tasks are no longer rows. Each connection counts apart, so none waits for another."""

    connection = models.IntegerField(_("process"))
    outcome = models.CharField(_("outcome"))
    total = models.BigIntegerField(_("card tasks"))

    class Meta:
        verbose_name = verbose_name_plural = _("earlier card tasks")
        constraints = [models.UniqueConstraint(fields=["connection", "outcome"], name="tally_once")]

    def __str__(self) -> str:
        return f"{self.outcome}: {self.total}"
