import django.contrib.postgres.fields
from django.db import migrations, models

from avito_parser.articles.migrations._steps import RECORD_WITH_THE_COMMIT


class Migration(migrations.Migration):
    dependencies = [
        ("articles", "0016_waves"),
    ]

    operations = [
        migrations.AddField(model_name="batch", name="carried_on", field=models.DateField(editable=False, null=True)),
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
        RECORD_WITH_THE_COMMIT,
    ]
