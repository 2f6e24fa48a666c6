from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models import Batch, Part
from avito_parser.common.problem_field import ProblemField
from avito_parser.proxies.models import Proxy


class ShopJob(models.Model):
    """One list of part numbers, asked of every shop. It is finished when none of its queries is pending."""

    name = models.CharField(_("name"))
    include_analogs = models.BooleanField(_("include analogs"), default=False)
    batch = models.OneToOneField(
        Batch, models.CASCADE, null=True, blank=True, related_name="shop_job", verbose_name=_("batch")
    )
    # For a scheduled run: the job that it repeats.
    first = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="+", verbose_name=_("first job")
    )
    created_at = models.DateTimeField(_("created"), db_default=Now())

    class Meta:
        verbose_name = _("shop search")
        verbose_name_plural = _("shop searches")

    def __str__(self) -> str:
        return self.name


class QueryStatus(models.TextChoices):
    PENDING = "pending", _("pending")
    DONE = "done", _("completed")
    FAILED = "failed", _("failed")
    CANCELLED = "cancelled", _("cancelled")
    FORGOTTEN = "forgotten", _("answered, but the offers are no longer kept")


class ShopQuery(models.Model):
    """One number, asked of one shop."""

    job = models.ForeignKey(
        ShopJob, models.CASCADE, related_name="queries", db_index=False, verbose_name=_("shop search")
    )
    shop = models.CharField(_("shop"))
    # Its place in the job. Serving by place keeps a short job from waiting for a long one.
    place = models.PositiveIntegerField(_("place"))
    number = models.CharField(_("part number"))
    normalized = models.CharField(_("normalised number"))
    brand = models.CharField(_("brand"), blank=True)
    # Empty in a search that belongs to no batch.
    part = models.ForeignKey(Part, models.PROTECT, null=True, blank=True, related_name="+", db_index=False)
    status = models.CharField(_("status"), choices=QueryStatus, default=QueryStatus.PENDING.value)
    problem = ProblemField(_("problem"), blank=True)
    # How often each of its pages has been refused.
    tries = models.JSONField(db_default={}, editable=False)
    finished_at = models.DateTimeField(_("finished"), null=True, blank=True)

    class Meta:
        verbose_name = _("shop query")
        verbose_name_plural = _("shop queries")
        indexes = [
            models.Index(fields=["job", "normalized"], name="shop_query_in_job"),
            models.Index(fields=["part", "id"], name="shop_query_of_part"),
            models.Index(fields=["shop", "place", "id"], condition=models.Q(status="pending"), name="shop_query_queue"),
            models.Index(fields=["job", "normalized"], condition=models.Q(status="failed"), name="shop_query_failed"),
        ]

    def __str__(self) -> str:
        return f"{self.shop}: {self.number}"


class ShopOffer(models.Model):
    query = models.ForeignKey(ShopQuery, models.CASCADE, related_name="offers", verbose_name=_("shop query"))
    brand = models.TextField(_("brand"))
    article = models.TextField(_("part number"))
    name = models.TextField(_("name"), blank=True)
    price = models.DecimalField(_("price"), max_digits=14, decimal_places=2)
    quantity = models.BigIntegerField(_("quantity"), null=True, blank=True)
    supplier = models.TextField(_("supplier"), blank=True)
    rating = models.BigIntegerField(_("rating"), null=True, blank=True)
    deadline_days = models.BigIntegerField(_("days to deliver"), null=True, blank=True)
    is_analog = models.BooleanField(_("analog"), default=False)

    class Meta:
        verbose_name = _("shop offer")
        verbose_name_plural = _("shop offers")

    def __str__(self) -> str:
        return f"{self.brand} {self.article}"


class ShopPrice(models.Model):
    """What a batch's report shows for one part. It stops changing when the batch ends."""

    job = models.ForeignKey(ShopJob, models.CASCADE, related_name="prices", db_index=False)
    normalized = models.CharField()
    brand = models.CharField(blank=True)
    # The part's. Empty in a price that was chosen before markets counted, which stands for them all.
    market = models.CharField(blank=True, default="", db_default="")
    chosen_at = models.DateTimeField()
    # What the offers were held to then: how old a price might be, and whether each brand on offer was the part's own.
    max_age = models.DurationField()
    same_brands = models.JSONField()
    # Whether an offer had to show the part's brand.
    needs_brand = models.BooleanField(default=False, db_default=False)
    # Of the cheapest offer that counts, if any does.
    price = models.DecimalField(max_digits=14, decimal_places=2, null=True)
    shop = models.CharField(blank=True)
    offered_brand = models.TextField(blank=True)
    brand_unknown = models.BooleanField(null=True)
    url = models.TextField(blank=True)
    seen_at = models.DateTimeField(null=True)
    days = models.BigIntegerField(null=True)
    # The sources' products of this number as they were then, since those rows go on changing.
    listed = models.JSONField(encoder=DjangoJSONEncoder)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["job", "normalized", "brand", "market"], name="shop_price_once")]

    def __str__(self) -> str:
        return f"{self.normalized}: {self.price}"


class ShopRest(models.Model):
    """A proxy that one shop has refused. It says nothing of other shops, or of Avito."""

    shop = models.CharField(_("shop"))
    proxy = models.ForeignKey(Proxy, models.CASCADE, null=True, blank=True, related_name="+", verbose_name=_("proxy"))
    until = models.DateTimeField(_("waits until"))
    refusals = models.PositiveIntegerField(_("refusals in a row"))
    problem = ProblemField(_("problem"))

    class Meta:
        verbose_name = _("proxy resting for a shop")
        verbose_name_plural = _("proxies resting for shops")

    def __str__(self) -> str:
        return f"{self.shop}: {self.problem.english}"
