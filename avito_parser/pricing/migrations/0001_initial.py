import django.db.models.deletion
import django.db.models.functions.datetime
from django.db import migrations, models

from avito_parser.articles.migrations._steps import RECORD_WITH_THE_COMMIT


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("articles", "0018_repeats_to_watches"),
    ]

    operations = [
        migrations.CreateModel(
            name="Repricing",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("file_name", models.CharField()),
                ("author", models.CharField(blank=True)),
                ("created_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                (
                    "part_list",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="repricings", to="articles.partlist"
                    ),
                ),
                (
                    "undoes",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="undoings",
                        to="pricing.repricing",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="WrittenPrice",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("ad_id", models.BigIntegerField(null=True)),
                ("sheet", models.CharField(blank=True, default="")),
                ("line", models.PositiveIntegerField()),
                ("old_price", models.DecimalField(decimal_places=2, max_digits=14)),
                ("new_price", models.DecimalField(decimal_places=2, max_digits=14)),
                ("baseline", models.DecimalField(decimal_places=2, max_digits=14)),
                ("why", models.CharField(blank=True)),
                ("approved_by", models.CharField(blank=True)),
                (
                    "part",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="written_prices", to="articles.part"
                    ),
                ),
                (
                    "repricing",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="prices", to="pricing.repricing"
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Approval",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("price", models.PositiveIntegerField()),
                ("own_price", models.DecimalField(decimal_places=2, max_digits=14, null=True)),
                ("most_cost", models.DecimalField(decimal_places=2, max_digits=14)),
                ("is_typed", models.BooleanField(default=False)),
                ("why", models.CharField(blank=True)),
                ("author", models.CharField(blank=True)),
                ("created_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                (
                    "part",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="approvals", to="articles.part"
                    ),
                ),
                (
                    "part_list",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="approvals",
                        to="articles.partlist",
                    ),
                ),
            ],
            options={
                "verbose_name": "approval of a price",
                "default_permissions": ("add",),
                "constraints": [models.UniqueConstraint(fields=("part_list", "part"), name="approval_once")],
            },
        ),
        migrations.CreateModel(
            name="Pin",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "part",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="pins", to="articles.part"
                    ),
                ),
                (
                    "part_list",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pins",
                        to="articles.partlist",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "constraints": [models.UniqueConstraint(fields=("part_list", "part"), name="pin_once")],
            },
        ),
        RECORD_WITH_THE_COMMIT,
    ]
