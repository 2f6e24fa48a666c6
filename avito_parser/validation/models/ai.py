from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models import Part
from avito_parser.common.problem_field import ProblemField


class AIAnswer(models.Model):
    """What one model said to one question about a listing as a part."""

    class Kind(models.TextChoices):
        TEXT = "text", _("listing's text")
        PHOTO = "photo", _("photo")

    kind = models.CharField(_("kind"), choices=Kind, default=Kind.TEXT)
    part = models.ForeignKey(Part, models.CASCADE, related_name="+", db_index=False, verbose_name=_("part"))
    listing_id = models.BigIntegerField(_("Avito id"))
    # An answer of an earlier release names no model.
    model = models.CharField(_("model"), blank=True, default="")
    # See `ai_answers.Question`.
    wording = models.CharField(_("question's fingerprint"), blank=True, default="")
    fingerprint = models.CharField(_("fingerprint"))
    # A digest of the photos that were shown, which outlasts their addresses.
    pictures = models.CharField(_("photos' fingerprint"), blank=True, default="")
    passed = models.BooleanField(_("passed"))
    confirmed = models.BooleanField(_("confirmed"), default=False)
    reason = models.TextField(_("reason"), blank=True)
    created_at = models.DateTimeField(_("created"), db_default=Now())

    class Meta:
        verbose_name = _("AI answer")
        verbose_name_plural = _("AI answers")
        indexes = [models.Index(fields=["part", "listing_id"], name="answer_of_listing")]

    def __str__(self) -> str:
        return f"{self.part_id}: {self.listing_id}"


class AIStreak(models.Model):
    """How the model's latest replies went. There is at most one row."""

    useless = models.PositiveIntegerField(default=0)
    last_useful_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.useless)


class AIFault(models.Model):
    """Why the AI cannot be asked now. There is at most one row, and the next good reply removes it."""

    message = ProblemField(_("problem"))
    permanent = models.BooleanField(_("needs the operator"))
    since = models.DateTimeField(_("since"))
    seen_at = models.DateTimeField(_("seen"))
    retry_at = models.DateTimeField(_("waits until"))

    class Meta:
        verbose_name = _("AI fault")
        verbose_name_plural = _("AI faults")

    def __str__(self) -> str:
        return self.message.english
