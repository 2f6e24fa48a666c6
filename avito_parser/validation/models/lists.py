"""The lists that the operator edits."""

from django.db import models
from django.db.models.functions import Lower
from django.utils.translation import gettext_lazy as _

from avito_parser.validation.rules import brands, stop_words


class StopWord(models.Model):
    class Kind(models.TextChoices):
        USED = stop_words.USED, _("used or rebuilt")
        NOT_ORIGINAL = stop_words.NOT_ORIGINAL, _("not original")
        HINT = stop_words.HINT, _("used, unless the listing says new")
        HARMLESS = stop_words.HARMLESS, _("harmless: hides the stop word inside it")

    text = models.CharField(
        _("word or phrase"), max_length=100, help_text=_("It stands for all its inflections, and * for any ending.")
    )
    kind = models.CharField(_("kind"), choices=Kind, default=Kind.USED)
    active = models.BooleanField(_("active"), default=True)

    class Meta:
        verbose_name = _("stop word")
        verbose_name_plural = _("stop words")
        constraints = [models.UniqueConstraint(Lower("text"), name="stop_word_once")]

    def __str__(self) -> str:
        return self.text


class Brand(models.Model):
    class Kind(models.TextChoices):
        AFTERMARKET = brands.AFTERMARKET, _("aftermarket")
        SUPPLIER = brands.SUPPLIER, _("supplier to car makers")
        CAR_MAKER = brands.CAR_MAKER, _("car maker")

    names = models.CharField(_("name"), max_length=200, unique=True, help_text=_("Put / between its spellings."))
    kind = models.CharField(_("kind"), choices=Kind, default=Kind.AFTERMARKET)
    active = models.BooleanField(_("active"), default=True)

    class Meta:
        verbose_name = _("brand")
        verbose_name_plural = _("brands")

    def __str__(self) -> str:
        return self.names


class Seller(models.Model):
    name = models.CharField(_("name or profile id"), max_length=200, unique=True)
    trusted = models.BooleanField(
        _("trusted"),
        default=False,
        help_text=_("A trusted seller's name and reviews are never held against a listing. Any other here is blocked."),
    )

    class Meta:
        verbose_name = _("blocked or trusted seller")
        verbose_name_plural = _("blocked and trusted sellers")

    def __str__(self) -> str:
        return self.name


class SellerPolicy(models.Model):
    least_reviews = models.PositiveIntegerField(
        _("least number of reviews"), default=0, help_text=_("A seller who shows no reviews counts as having none.")
    )

    class Meta:
        verbose_name = _("least number of reviews")
        verbose_name_plural = _("least number of reviews")

    def __str__(self) -> str:
        return str(self.least_reviews)
