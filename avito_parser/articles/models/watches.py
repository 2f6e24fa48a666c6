from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models.lists import PartList, between
from avito_parser.articles.models.parts import Part

MOST_WATCH_DAYS = 365
MOST_PAGES_A_DAY = 10**7


class Watch(models.Model):
    """The standing order to keep a list's answers fresh."""

    part_list = models.OneToOneField(PartList, models.CASCADE, related_name="watch", verbose_name=_("list"))
    every_days = models.PositiveSmallIntegerField(_("interval, days"), validators=between(1, MOST_WATCH_DAYS))
    pages_a_day = models.PositiveIntegerField(
        _("most pages a day"), null=True, blank=True, validators=between(1, MOST_PAGES_A_DAY)
    )
    # A report's filter, applied anew at each turn.
    query = models.CharField(_("filter"), blank=True, default="")
    # A filtered repeat that became a watch keeps its parts. Its query then only says how they were chosen.
    parts = ArrayField(models.BigIntegerField(), null=True, editable=False)
    # It reads the cards that the list's options ask for, and not only until the lowest price is sure.
    reads_all_cards = models.BooleanField(default=False, editable=False)
    is_paused = models.BooleanField(_("paused"), default=False)
    # The next run of the repeat that it was. It queues nothing before that.
    starts_at = models.DateTimeField(null=True, editable=False)
    # The planner found nothing to queue, and need not read the list again before this.
    idle_until = models.DateTimeField(null=True, editable=False)
    # Its daily most is earned evenly through the day. The waves so far have used what is earned by this time.
    spent_until = models.DateTimeField(null=True, editable=False)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.part_list)


class Liveliness(models.Model):
    """How often a part's market has moved: so many moves in so many days, the older counting for less."""

    part = models.OneToOneField(Part, models.CASCADE, related_name="liveliness")
    moves = models.FloatField()
    days = models.FloatField()
    # The end of the latest search that is counted.
    counted_to = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.part)
