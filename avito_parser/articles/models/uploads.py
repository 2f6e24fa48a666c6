from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models.parts import Part


class Upload(models.Model):
    """One file as it was sent. It stays while a list or a batch shows it."""

    created_at = models.DateTimeField(_("created"), db_default=Now())

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"upload {self.pk}"


class ImportNote(models.Model):
    """A line of the upload that was refused, skipped or only partly read."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="notes", verbose_name=_("upload"))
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

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="rows", db_index=False)
    sheet = models.CharField(blank=True)
    line = models.PositiveIntegerField()
    cells = models.JSONField()
    is_header = models.BooleanField(default=False)
    # The part that the row stands for, if any, and its number as this row spells it.
    part = models.ForeignKey(Part, models.DO_NOTHING, null=True, related_name="+", db_index=False, db_constraint=False)
    normalized = models.CharField(blank=True)

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["upload", "id"], name="row_in_upload")]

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
