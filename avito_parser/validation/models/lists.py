"""The lists that the operator edits."""

import re

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models.functions import Lower
from django.utils.translation import gettext_lazy as _

from avito_parser.validation.rules import stop_words
from avito_parser.validation.rules.text import Sentence

_SOUND_STAR = re.compile(r"(?<=\w\w\w)\*(?!\S)")


def _check_phrase(field: str, text: str) -> None:
    """Refuses what would match nothing, or everything."""
    if re.search(r"[,;|]", text):
        raise ValidationError({field: _("This reads as a list. Add each of them as an entry of its own.")})
    if "*" in _SOUND_STAR.sub("", text):
        raise ValidationError({field: _("A * stands at the end of a word, after three letters or more.")})
    if not Sentence(text).keys:
        raise ValidationError({field: _("There is no word in it.")})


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
        twin = StopWord.objects.filter(text__iexact=" ".join(self.text.split())).exclude(pk=self.pk).first()
        if twin:
            raise ValidationError({"text": _("It is in the list already, as “%s”. Change that entry instead.") % twin})


class SellerPolicy(models.Model):
    least_reviews = models.PositiveIntegerField(
        _("least number of reviews"), default=0, help_text=_("A seller who shows no reviews counts as having none.")
    )

    class Meta:
        verbose_name = _("least number of reviews")
        verbose_name_plural = _("least number of reviews")

    def __str__(self) -> str:
        return str(self.least_reviews)
