"""The options and a watch's terms get their bounds as validators. No table changes."""

from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import migrations, models


def _between(least: int, most: int) -> list[Any]:
    return [MinValueValidator(least), MaxValueValidator(most)]


def _bound_options(model: str) -> list[migrations.AlterField]:
    fields: dict[str, models.Field] = {
        "priority": models.SmallIntegerField(
            "priority", default=0, validators=_between(-100, 100), help_text="A higher one goes first."
        ),
        "card_limit": models.PositiveIntegerField(
            "cards to read, cheapest first", null=True, blank=True, validators=_between(0, 5000)
        ),
        "shop_days": models.PositiveSmallIntegerField(
            "shop offers within, days", null=True, blank=True, validators=_between(0, 365)
        ),
        "least_price": models.PositiveIntegerField("least price", null=True, blank=True, validators=_between(0, 10**9)),
        "photo_limit": models.PositiveSmallIntegerField(
            "photo checks for a part", default=0, validators=_between(0, 20)
        ),
        "ai_budget": models.FloatField("AI budget, $", null=True, blank=True, validators=_between(0, 10**6)),
    }
    return [migrations.AlterField(model, name, field) for name, field in fields.items()]


class Migration(migrations.Migration):
    dependencies = [("articles", "0019_problem_fields")]

    operations = [
        *_bound_options("batch"),
        *_bound_options("partlist"),
        migrations.AlterField(
            "watch", "every_days", models.PositiveSmallIntegerField("interval, days", validators=_between(1, 365))
        ),
        migrations.AlterField(
            "watch",
            "pages_a_day",
            models.PositiveIntegerField("most pages a day", null=True, blank=True, validators=_between(1, 10**7)),
        ),
    ]
