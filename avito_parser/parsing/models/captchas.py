"""A captcha shown to the operator. The database carries it, so the worker may be on any machine."""

from django.db import models
from django.db.models.functions import Now
from django.utils.translation import gettext_lazy as _

from avito_parser.fleet.models import Worker


class Watch(models.Model):
    """When an operator's dashboard was last open. There is at most one row."""

    seen_at = models.DateTimeField(_("seen"), db_default=Now())

    def __str__(self) -> str:
        return str(self.seen_at)


class LiveCaptcha(models.Model):
    worker = models.OneToOneField(Worker, models.CASCADE, related_name="captcha")
    picture = models.BinaryField()
    # The size of the worker's window, in which pointer positions are given.
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    frame = models.PositiveIntegerField(default=0)
    # The operator's pointer and key events that the worker has not yet played.
    events = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"captcha {self.pk}"
