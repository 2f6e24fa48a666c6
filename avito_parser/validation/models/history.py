from django.contrib.postgres.fields import ArrayField
from django.db import models

from avito_parser.articles.models import Part


class PrunedSearch(models.Model):
    """What a part's history keeps of a search that has lost its listings: ids, prices and checksums, and no words."""

    part = models.ForeignKey(Part, models.CASCADE, related_name="+")
    # No foreign key, since what a decision needs of a search outlives it.
    search_id = models.BigIntegerField(db_index=True)
    at = models.DateTimeField()
    path = models.CharField(blank=True)
    asked = ArrayField(models.CharField())
    is_whole = models.BooleanField()
    # By listing id: the price of one piece, whether it was reserved, and then its `traces.Marks`.
    listings = models.JSONField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.part_id}: {self.search_id}"
