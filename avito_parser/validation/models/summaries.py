from django.db import models
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models import Article
from avito_parser.parsing.models import Finding


class Summary(models.Model):
    """A checked article's figures, kept up to date so that a report can sort by any of them at once.

    Prices are for one piece, among listings that passed and are not removed. Null is unknown.
    """

    article = models.OneToOneField(
        Article, models.CASCADE, primary_key=True, related_name="summary", verbose_name=_("part number")
    )
    found = models.PositiveIntegerField(_("found"))
    passed = models.PositiveIntegerField(_("passed"))
    undecided = models.PositiveIntegerField(_("undecided"))
    sellers = models.PositiveIntegerField(_("sellers"))
    lowest = models.FloatField(_("lowest price"), null=True)
    median = models.FloatField(_("median price"), null=True)
    highest = models.FloatField(_("highest price"), null=True)
    previous_median = models.FloatField(_("median in the last measurement"), null=True)
    views_per_day = models.FloatField(_("views a day"), null=True)
    listings_with_views = models.PositiveIntegerField(_("listings behind the views"))
    cheapest = models.ForeignKey(
        Finding,
        models.DO_NOTHING,
        null=True,
        related_name="+",
        db_index=False,
        db_constraint=False,
        verbose_name=_("cheapest offer"),
    )
    too_cheap = models.ForeignKey(
        Finding,
        models.DO_NOTHING,
        null=True,
        related_name="+",
        db_index=False,
        db_constraint=False,
        verbose_name=_("cheapest offer rejected for its price alone"),
    )
    rejections = models.JSONField(_("rejections by rule"), default=dict)

    class Meta:
        verbose_name = _("summary")
        verbose_name_plural = _("summaries")

    def __str__(self) -> str:
        return f"{self.passed}/{self.found}"
