"""What the dealer has decided about prices, and the record of those that were written. All of it goes with its list."""

from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models import Part, PartList


class Approval(models.Model):
    """The dealer's consent to one price in place of one own price. `pricing.approvals` says how long it holds."""

    part_list = models.ForeignKey(PartList, models.CASCADE, related_name="approvals", db_index=False)
    part = models.ForeignKey(Part, models.CASCADE, related_name="approvals")
    price = models.PositiveIntegerField()
    # The price that it was given against. Empty if the part had none.
    own_price = models.DecimalField(max_digits=14, decimal_places=2, null=True)
    # The highest cost at which it holds: the part's when it was given, or with none, the price itself.
    most_cost = models.DecimalField(max_digits=14, decimal_places=2)
    is_typed = models.BooleanField(default=False)
    why = models.CharField(blank=True)
    author = models.CharField(blank=True)
    created_at = models.DateTimeField(db_default=Now())

    class Meta:
        verbose_name = _("approval of a price")
        default_permissions = ("add",)
        constraints = [models.UniqueConstraint(fields=["part_list", "part"], name="approval_once")]

    def __str__(self) -> str:
        return f"{self.part}: {self.price}"


class Pin(models.Model):
    """A part whose price in a list is to be left alone."""

    part_list = models.ForeignKey(PartList, models.CASCADE, related_name="pins", db_index=False)
    part = models.ForeignKey(Part, models.CASCADE, related_name="pins")

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["part_list", "part"], name="pin_once")]

    def __str__(self) -> str:
        return str(self.part)


class Repricing(models.Model):
    """One writing of the dealer's file."""

    part_list = models.ForeignKey(PartList, models.CASCADE, related_name="repricings")
    file_name = models.CharField()
    author = models.CharField(blank=True)
    created_at = models.DateTimeField(db_default=Now())
    # The repricing whose old prices this one put back.
    undoes = models.ForeignKey("self", models.CASCADE, null=True, related_name="undoings")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.file_name


class WrittenPrice(models.Model):
    """A price that a repricing changed in one row or ad."""

    repricing = models.ForeignKey(Repricing, models.CASCADE, related_name="prices")
    part = models.ForeignKey(Part, models.CASCADE, related_name="written_prices")
    ad_id = models.BigIntegerField(null=True)
    sheet = models.CharField(blank=True, default="")
    line = models.PositiveIntegerField()
    old_price = models.DecimalField(max_digits=14, decimal_places=2)
    new_price = models.DecimalField(max_digits=14, decimal_places=2)
    # The last price that the dealer had set without us.
    baseline = models.DecimalField(max_digits=14, decimal_places=2)
    why = models.CharField(blank=True)
    approved_by = models.CharField(blank=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.part}: {self.old_price} → {self.new_price}"
