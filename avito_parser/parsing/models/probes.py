from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from avito_parser.fleet.models import Leased


class Probe(Leased):
    """One search and one card, outside any batch, to see whether the site can be read."""

    number = models.CharField(_("part number"))
    # Each page that came, walls included, as `parsing.probing` describes it.
    visits = models.JSONField(default=list)
    # The card to read, once the search has given one.
    listing_id = models.BigIntegerField(_("Avito id"), null=True, blank=True)
    created_at = models.DateTimeField(_("created"), db_default=Now())
    finished_at = models.DateTimeField(_("finished"), null=True, blank=True)

    class Meta:
        verbose_name = _("probe")
        verbose_name_plural = _("probes")

    def __str__(self) -> str:
        return f"probe {self.pk}"
