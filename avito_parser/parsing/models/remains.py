"""The little that outlives deleted listings, cards and tasks."""

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models import Batch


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


class KeptIds(models.Model):
    """A stretch of a pruned batch of listing ids, so that it can be measured again."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="kept_ids", verbose_name=_("batch"))
    ids = ArrayField(models.BigIntegerField(), verbose_name=_("listings"))
    unread = ArrayField(models.BigIntegerField(), verbose_name=_("cards that could not be read"))

    class Meta:
        verbose_name = verbose_name_plural = _("kept listing ids")

    def __str__(self) -> str:
        return f"{self.batch_id}: {len(self.ids)}"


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
