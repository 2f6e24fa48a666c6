import re

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from avito_parser.common import brands
from avito_parser.common.markets import Market


class Condition(models.TextChoices):
    NEW = "new", pgettext_lazy("condition", "new")
    USED = "used", pgettext_lazy("condition", "used")


class Brand(models.Model):
    """An entry of the one list of brands, which parts, rules and shops share."""

    class Kind(models.TextChoices):
        AFTERMARKET = brands.AFTERMARKET, _("aftermarket")
        SUPPLIER = brands.SUPPLIER, _("supplier to car makers")
        CAR_MAKER = brands.CAR_MAKER, _("car maker")

    names = models.CharField(_("name"), max_length=200, unique=True, help_text=_("Put / between its spellings."))
    kind = models.CharField(_("kind"), choices=Kind, default=Kind.AFTERMARKET)
    group = models.CharField(
        _("group"),
        max_length=200,
        blank=True,
        default="",
        help_text=_("Brands of one group share their part numbers, as Audi and Volkswagen do under VAG."),
    )
    active = models.BooleanField(_("active"), default=True)

    class Meta:
        # Its table, permissions and admin address are known by this label.
        app_label = "validation"
        verbose_name = _("brand")
        verbose_name_plural = _("brands")

    def __str__(self) -> str:
        return self.names

    def clean(self) -> None:
        """Refuses a list, and a spelling of another entry. An entry keeps those that it had, so twins can be edited."""
        if re.search(r"[,;|]", self.names):
            raise ValidationError({"names": _("This reads as a list. Add each of them as an entry of its own.")})
        if self.names and "" in _spellings(self.names):
            raise ValidationError({"names": _("There is no word in it.")})
        stored = dict(Brand.objects.values_list("pk", "names"))
        added = _spellings(self.names) - _spellings(stored.pop(self.pk, ""))
        for names in stored.values():
            if added & _spellings(names):
                message = _("It is in the list already, as “%s”. Change that entry instead.")
                raise ValidationError({"names": message % names})


def _spellings(names: str) -> set[str]:
    return {brands.plain_spelling(name) for name in names.split("/")}


class Part(models.Model):
    """One brand's number in one market, for good. `articles.parts` says which rows are the same part."""

    # As they were first given.
    number = models.CharField(_("part number"))
    brand = models.CharField(_("brand"), blank=True)
    name = models.CharField(_("name"), blank=True)
    number_key = models.CharField(_("normalised number"))
    brand_key = models.CharField(_("brand's key"), blank=True)
    market = models.CharField(
        _("market"),
        choices=[(market.value, market.value) for market in Market],
        default=Market.NEW.value,
        db_default=Market.NEW.value,
    )

    class Meta:
        verbose_name = _("part")
        verbose_name_plural = _("parts")
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["number_key", "brand_key", "market"], name="part_once")]

    def __str__(self) -> str:
        return f"{self.number} {self.brand}".strip()


class OtherNumber(models.Model):
    """Another number under which a part is sold, as the upload or the dealer gave it."""

    class Kind(models.TextChoices):
        # The same maker's spelling or successor, which counts as the number itself.
        SAME = "same", _("the same part")
        # Another maker's, which counts for the analogs.
        CROSS = "cross", _("a cross number")

    part = models.ForeignKey(Part, models.CASCADE, related_name="other_numbers", db_index=False)
    number = models.CharField(_("part number"))
    normalized = models.CharField(_("normalised number"))
    brand = models.CharField(_("brand"), blank=True, default="")
    kind = models.CharField(_("kind"), choices=Kind)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["part", "normalized"], name="other_number_once")]

    def __str__(self) -> str:
        return self.number


class PartRow(models.Model):
    """What the dealer's file said of a part. A list has it as of now, and a batch as it was then."""

    number = models.CharField(_("part number"))
    normalized = models.CharField(_("normalised number"))
    brand = models.CharField(_("brand"), blank=True)
    name = models.CharField(_("name"), blank=True)
    cost = models.DecimalField(_("cost"), max_digits=14, decimal_places=2, null=True, blank=True)
    own_price = models.DecimalField(_("own price"), max_digits=14, decimal_places=2, null=True, blank=True)
    stock = models.PositiveIntegerField(_("stock"), null=True, blank=True)
    # Empty if the row does not say.
    condition = models.CharField(_("condition"), choices=Condition, blank=True, default="", db_default="")

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.number


# What a batch copies from a list's row, or from another batch's.
ROW_FIELDS = ("part_id", *(field.name for field in PartRow._meta.fields))
