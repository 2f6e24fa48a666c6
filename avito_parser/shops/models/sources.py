from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator, RegexValidator, URLValidator
from django.db import models
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_q.tasks import async_task

from avito_parser.articles.models.parts import Condition
from avito_parser.common.problem_field import ProblemField


class SourceType(models.TextChoices):
    SCHEMA_ORG = "schema_org", _("pages with schema.org data")
    YML = "yml", _("YML feed")
    SELECTORS = "selectors", _("pages read by CSS selectors")
    MRGEEK = "mrgeek", _("mrgeek.ru (unverified)")
    EXTERNAL = "external", _("sent by an outside scraper")


class Strategy(models.TextChoices):
    SINGLE = "single", _("one page")
    DEEP = "deep", _("follow the pagination")


class ParsingSource(models.Model):
    name = models.CharField(_("name"), max_length=200, unique=True)
    url = models.URLField(_("address"), max_length=2000, validators=[URLValidator(["http", "https"])])
    type = models.CharField(_("type"), choices=SourceType, default=SourceType.SCHEMA_ORG.value)
    strategy = models.CharField(_("strategy"), choices=Strategy, default=Strategy.SINGLE.value)
    max_pages = models.PositiveIntegerField(_("page limit"), default=100, validators=[MinValueValidator(1)])
    currency = models.CharField(
        _("currency"),
        max_length=3,
        blank=True,
        default="RUB",
        validators=[RegexValidator(r"\A[A-Za-z]{3}\Z", _("Give a code of three letters, such as RUB."))],
        help_text=_("For products that name none. Only prices in roubles reach the reports."),
    )
    active = models.BooleanField(_("active"), default=True)
    priority = models.IntegerField(_("priority"), default=0, help_text=_("Higher goes first."))
    every_hours = models.PositiveSmallIntegerField(
        _("hours between runs"), default=24, validators=[MinValueValidator(1)]
    )
    next_sync_at = models.DateTimeField(_("next run"), default=timezone.now)

    product_selector = models.CharField(_("selector of a product"), blank=True)
    title_selector = models.CharField(_("selector of its title"), blank=True)
    price_selector = models.CharField(_("selector of its price"), blank=True)
    link_selector = models.CharField(_("selector of its link"), blank=True)
    sku_selector = models.CharField(_("selector of its SKU"), blank=True)
    brand_selector = models.CharField(_("selector of its brand"), blank=True, default="")
    category_selector = models.CharField(_("selector of its category"), blank=True)
    next_page_selector = models.CharField(_("selector of the next page's link"), blank=True)

    last_run_at = models.DateTimeField(_("last run"), null=True, editable=False)
    last_count = models.PositiveIntegerField(_("products in the last run"), null=True, editable=False)
    last_error = ProblemField(_("last error"), blank=True, editable=False)
    # Above zero between runs only if the process died.
    unfinished_runs = models.PositiveIntegerField(_("unfinished runs"), default=0, editable=False)

    class Meta:
        verbose_name = _("scheduled source")
        verbose_name_plural = _("scheduled sources")

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        super().save(*args, **kwargs)
        is_due = ParsingSource.objects.filter(pk=self.pk, next_sync_at__lte=Now()).exists()
        if is_due and self.active and self.type != SourceType.EXTERNAL:
            # The queue is a table, so the job appears when this row does.
            async_task("avito_parser.jobs.run_next_source", save=False)

    def clean(self) -> None:
        needed = ("product_selector", "title_selector", "price_selector") if self.type == SourceType.SELECTORS else ()
        if missing := [name for name in needed if not getattr(self, name)]:
            raise ValidationError(dict.fromkeys(missing, _("This type of source needs it.")))

    @property
    def interval(self) -> timedelta:
        return timedelta(hours=self.every_hours)


class Category(models.Model):
    """One of the operator's own."""

    name = models.CharField(_("name"), max_length=200, unique=True)

    class Meta:
        verbose_name = _("category")
        verbose_name_plural = _("categories")

    def __str__(self) -> str:
        return self.name


class MappedBy(models.TextChoices):
    NOBODY = "nobody", _("not mapped yet")
    AI = "ai", _("the AI")
    OPERATOR = "operator", _("the operator")


class CategoryMap(models.Model):
    """A shop's name for a category. Mapped to no category, it means that none fits."""

    external_name = models.CharField(_("name in the shop"), max_length=500, unique=True)
    category = models.ForeignKey(Category, models.SET_NULL, null=True, blank=True, verbose_name=_("category"))
    mapped_by = models.CharField(_("mapped by"), choices=MappedBy, default=MappedBy.NOBODY.value, editable=False)
    # Set after a question that brought no answer.
    ask_after = models.DateTimeField(_("waits until"), null=True, editable=False)

    class Meta:
        verbose_name = _("category mapping")
        verbose_name_plural = _("category mappings")

    def __str__(self) -> str:
        return self.external_name


class ShopProduct(models.Model):
    source = models.ForeignKey(
        ParsingSource, models.CASCADE, related_name="products", db_index=False, verbose_name=_("scheduled source")
    )
    # A digest of what tells it from the source's other products.
    key = models.CharField(_("key"), editable=False)
    title = models.TextField(_("title"))
    price = models.DecimalField(_("price"), max_digits=14, decimal_places=2, null=True, blank=True)
    currency = models.CharField(_("currency"), blank=True)
    url = models.TextField(_("address"), blank=True)
    sku = models.CharField(_("SKU"), blank=True)
    mpn = models.CharField(_("maker's part number"), blank=True, default="")
    normalized = models.CharField(_("normalised number"), blank=True, db_index=True)
    brand = models.TextField(_("brand"), blank=True)
    category_map = models.ForeignKey(
        CategoryMap, models.SET_NULL, null=True, blank=True, related_name="products", verbose_name=_("name in the shop")
    )
    available = models.BooleanField(_("in stock"), null=True, blank=True)
    # Empty if the source does not say.
    condition = models.CharField(_("condition"), choices=Condition, blank=True, default="", db_default="")
    # The last time that the source listed it.
    seen_at = models.DateTimeField(_("seen"), db_default=Now())

    class Meta:
        verbose_name = _("shop product")
        verbose_name_plural = _("shop products")
        constraints = [models.UniqueConstraint(fields=["source", "key"], name="shop_product_once")]

    def __str__(self) -> str:
        return self.title


class ProductPrice(models.Model):
    """A product's first price, or a change of it."""

    product = models.ForeignKey(ShopProduct, models.CASCADE, related_name="prices", verbose_name=_("shop product"))
    price = models.DecimalField(_("price"), max_digits=14, decimal_places=2, null=True, blank=True)
    currency = models.CharField(_("currency"), blank=True)
    seen_at = models.DateTimeField(_("seen"), db_default=Now(), db_index=True)

    class Meta:
        verbose_name = _("product price")
        verbose_name_plural = _("product prices")

    def __str__(self) -> str:
        return f"{self.price or '—'} {self.currency}"
