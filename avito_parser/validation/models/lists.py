"""The lists that the operator edits."""

import re
from collections.abc import Callable

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models.functions import Lower
from django.utils.translation import gettext_lazy as _

from avito_parser.parsing.pages.sellers import profile_in
from avito_parser.validation.rules import brands, stop_words
from avito_parser.validation.rules.prices import NAMELESS
from avito_parser.validation.rules.rulebook import seller_key
from avito_parser.validation.rules.text import Sentence

_ADDRESS = re.compile(r"://|avito\.ru", re.IGNORECASE)
_SOUND_STAR = re.compile(r"(?<=\w\w\w)\*(?!\S)")


def _check_phrase(field: str, text: str) -> None:
    """Refuses what would match nothing, or everything."""
    if re.search(r"[,;|]", text):
        raise ValidationError({field: _("This reads as a list. Add each of them as an entry of its own.")})
    if "*" in _SOUND_STAR.sub("", text):
        raise ValidationError({field: _("A * stands at the end of a word, after three letters or more.")})
    if not Sentence(text).keys:
        raise ValidationError({field: _("There is no word in it.")})


def _check_is_new(entry: models.Model, field: str, keys_of: Callable[[str], set[str]]) -> None:
    """Refuses what another entry says already. An entry keeps what it said before, so old twins can still be edited."""
    stored = dict(type(entry)._default_manager.values_list("pk", field))
    added = keys_of(getattr(entry, field)) - keys_of(stored.pop(entry.pk, ""))
    for text in stored.values() if added else ():
        if added & keys_of(text):
            raise ValidationError({field: _("It is in the list already, as “%s”. Change that entry instead.") % text})


def _stop_word_keys(text: str) -> set[str]:
    return {" ".join(text.lower().split())}


def _brand_keys(names: str) -> set[str]:
    return {" ".join(Sentence(name).keys) for name in names.split("/")}


def _seller_keys(name: str) -> set[str]:
    return {seller_key(profile_in(name) or name)}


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

    def clean(self) -> None:
        _check_phrase("text", self.text)
        _check_is_new(self, "text", _stop_word_keys)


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

    def clean(self) -> None:
        for name in self.names.split("/") if self.names else ():
            _check_phrase("names", name)
        _check_is_new(self, "names", _brand_keys)


class Seller(models.Model):
    name = models.CharField(
        _("name or profile id"), max_length=200, unique=True, help_text=_("A profile's address will do too.")
    )
    own = models.BooleanField(
        _("this is me"), default=False, help_text=_("Your own listings are marked, and leave the market's figures.")
    )
    trusted = models.BooleanField(
        _("trusted"),
        default=False,
        help_text=_("A trusted seller's name and reviews are never held against a listing. Any other here is blocked."),
    )

    class Meta:
        verbose_name = _("listed seller")
        verbose_name_plural = _("own, blocked and trusted sellers")

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        self.name = profile_in(self.name) or self.name
        if _ADDRESS.search(self.name):
            raise ValidationError({"name": _("This is not a profile's address, which has /brands/ or /user/ in it.")})
        if self.name and (self.name.casefold() in NAMELESS or not Sentence(self.name).keys):
            raise ValidationError({"name": _("This names no one seller. Give the address of the profile.")})
        _check_is_new(self, "name", _seller_keys)

    @classmethod
    def entries_for(cls, name: str) -> "models.QuerySet[Seller]":
        """The entries that the rules take for this seller, however each is spelled."""
        keys = _seller_keys(name)
        return cls.objects.filter(pk__in=[each.pk for each in cls.objects.all() if keys & _seller_keys(each.name)])


class PricingRule(models.Model):
    """How a price is suggested. With no row, the defaults hold."""

    class Base(models.TextChoices):
        LOWEST = "lowest", _("the lowest price")
        MEDIAN = "median", _("the median price")

    base = models.CharField(_("under"), choices=Base, default=Base.LOWEST.value)
    under_percent = models.FloatField(_("by, %"), default=1, validators=[MinValueValidator(0), MaxValueValidator(90)])
    under_roubles = models.PositiveIntegerField(_("and by, ₽"), default=0)
    margin_percent = models.FloatField(
        _("least margin over the cost, %"), default=10, validators=[MinValueValidator(0), MaxValueValidator(1000)]
    )
    margin_roubles = models.PositiveIntegerField(_("and at least, ₽"), default=0)

    class Meta:
        verbose_name = verbose_name_plural = _("pricing rule")

    def __str__(self) -> str:
        return f"{self.get_base_display()} − {self.under_percent:g}% − {self.under_roubles} ₽"


class SellerPolicy(models.Model):
    least_reviews = models.PositiveIntegerField(
        _("least number of reviews"), default=0, help_text=_("A seller who shows no reviews counts as having none.")
    )

    class Meta:
        verbose_name = _("least number of reviews")
        verbose_name_plural = _("least number of reviews")

    def __str__(self) -> str:
        return str(self.least_reviews)
