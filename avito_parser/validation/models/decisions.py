"""The dealer's word on listings and sellers. It belongs to no batch or list, so it outlives them."""

from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models import Part


class Decision(models.Model):
    author = models.CharField(_("author"), blank=True)
    created_at = models.DateTimeField(_("created"), db_default=Now())

    class Meta:
        abstract = True


class ListingDecision(Decision):
    """The dealer's verdict on a listing as an offer of a part."""

    part = models.ForeignKey(Part, models.PROTECT, related_name="decisions", db_index=False, verbose_name=_("part"))
    listing_id = models.BigIntegerField(_("Avito id"))
    # As it then was, since the listing itself may be pruned.
    title = models.TextField(_("title"), blank=True)
    passed = models.BooleanField(_("passed"))
    # Of a listing that did not pass: the other market to which the dealer has moved it, if any.
    market = models.CharField(_("market"), blank=True, db_default="")

    class Meta:
        verbose_name = _("decision on a listing")
        verbose_name_plural = _("decisions on listings")
        default_permissions = ()
        permissions = [("add_overruling", "Can decide on a listing")]
        constraints = [models.UniqueConstraint(fields=["part", "listing_id"], name="decision_once_per_part")]

    def __str__(self) -> str:
        return f"{self.part}: {self.listing_id}"


class SellerDecision(Decision):
    """What the dealer holds a seller to be."""

    class Standing(models.TextChoices):
        MINE = "mine", _("this is me")
        BLOCK = "block", _("blocked")
        TRUST = "trust", _("trusted")

    # It holds for every listing that shows this name or profile, however either is spelt.
    name = models.CharField(_("name or profile id"), max_length=200, unique=True)
    standing = models.CharField(_("decision"), choices=Standing)

    class Meta:
        verbose_name = _("decision on a seller")
        verbose_name_plural = _("decisions on sellers")
        default_permissions = ()
        permissions = [("add_seller", "Can decide on a seller")]

    def __str__(self) -> str:
        return self.name
