import django.contrib.postgres.fields
from django.db import migrations, models

from avito_parser.articles.migrations._steps import RECORD_WITH_THE_COMMIT

_NEEDS_VALIDATOR = models.Q(state__in=["CATALOG_PARSED", "VALIDATING", "VALIDATED"]) | models.Q(awaits_validator=True)


class Migration(migrations.Migration):
    dependencies = [
        ("articles", "0016_waves"),
    ]

    operations = [
        migrations.AddField(
            model_name="batch", name="carried_at", field=models.DateTimeField(editable=False, null=True)
        ),
        migrations.AddField(
            model_name="batch", name="carried_pages", field=models.PositiveIntegerField(db_default=0, editable=False)
        ),
        migrations.CreateModel(
            name="Watch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("every_days", models.PositiveSmallIntegerField(verbose_name="interval, days")),
                ("pages_a_day", models.PositiveIntegerField(blank=True, null=True, verbose_name="most pages a day")),
                ("query", models.CharField(blank=True, default="", verbose_name="filter")),
                (
                    "parts",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), editable=False, null=True
                    ),
                ),
                ("reads_all_cards", models.BooleanField(default=False, editable=False)),
                ("is_paused", models.BooleanField(default=False, verbose_name="paused")),
                ("starts_at", models.DateTimeField(editable=False, null=True)),
                ("spent_until", models.DateTimeField(editable=False, null=True)),
                ("idle_until", models.DateTimeField(editable=False, null=True)),
                (
                    "part_list",
                    models.OneToOneField(
                        on_delete=models.CASCADE, related_name="watch", to="articles.partlist", verbose_name="list"
                    ),
                ),
            ],
            options={"default_permissions": ()},
        ),
        migrations.CreateModel(
            name="Liveliness",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("moves", models.FloatField()),
                ("days", models.FloatField()),
                ("counted_to", models.DateTimeField()),
                ("part", models.OneToOneField(on_delete=models.CASCADE, related_name="liveliness", to="articles.part")),
            ],
            options={"default_permissions": ()},
        ),
        migrations.AddField(
            "batch", "is_for_demand", models.BooleanField(db_default=False, default=False, editable=False)
        ),
        migrations.AddIndex("batch", models.Index(fields=["id"], condition=~models.Q(kind="watch"), name="batch_own")),
        migrations.RemoveIndex("article", "article_queue"),
        migrations.AddIndex(
            "article",
            models.Index(fields=["-priority", "wave", "id"], condition=_NEEDS_VALIDATOR, name="article_queue"),
        ),
        RECORD_WITH_THE_COMMIT,
    ]
