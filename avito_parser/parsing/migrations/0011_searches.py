"""Room for searches and card requests, which validation's 0015 fills.

The findings' table is renamed first, so that a process of the earlier release can store no more of them.
"""

import django.db.models.deletion
import pgtrigger.migrations
from django.db import migrations, models

from avito_parser.articles.migrations._steps import RECORD_WITH_THE_COMMIT


class Migration(migrations.Migration):
    dependencies = [
        ("articles", "0011_search_without_query"),
        ("parsing", "0010_photos_and_bounds"),
        ("shops", "0004_prices_of_old_searches"),
        ("validation", "0014_rivals"),
    ]

    operations = [
        pgtrigger.migrations.RemoveTrigger("finding", "share_text"),
        pgtrigger.migrations.RemoveTrigger("finding", "share_grounds"),
        migrations.RenameModel("Finding", "Sighting"),
        migrations.CreateModel(
            name="CardRequest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("waiting", "pending"),
                            ("read", "completed"),
                            ("removed", "removed"),
                            ("failed", "failed"),
                            ("cancelled", "cancelled"),
                        ],
                        default="waiting",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Search",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("query", models.CharField(verbose_name="part number")),
                ("path", models.CharField(blank=True, verbose_name="search")),
                ("ended_at", models.DateTimeField(blank=True, null=True, verbose_name="measured")),
                ("found", models.PositiveIntegerField(default=0, verbose_name="found")),
                ("is_whole", models.BooleanField(default=False, verbose_name="whole")),
                ("problem", models.TextField(blank=True, verbose_name="doubt about the search")),
                ("is_pruned", models.BooleanField(default=False, verbose_name="listings pruned")),
            ],
            options={
                "verbose_name": "search",
                "verbose_name_plural": "searches",
            },
        ),
        migrations.CreateModel(
            name="Seller",
            fields=[
                (
                    "id",
                    models.BigIntegerField(
                        help_text="A digest of the profile, or else of the name.", primary_key=True, serialize=False
                    ),
                ),
                ("profile", models.TextField(blank=True, verbose_name="seller's id")),
                ("name", models.TextField(blank=True, verbose_name="seller")),
            ],
            options={
                "verbose_name": "seller",
                "verbose_name_plural": "sellers",
            },
        ),
        migrations.AddField(
            model_name="listing",
            name="wording",
            field=models.IntegerField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="snapshot",
            name="wording",
            field=models.IntegerField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="cardrequest",
            name="article",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="card_requests",
                to="articles.article",
            ),
        ),
        migrations.AddField(
            model_name="cardrequest",
            name="batch",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="card_requests",
                to="articles.batch",
            ),
        ),
        migrations.AddField(
            model_name="cardrequest",
            name="card",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="parsing.snapshot",
            ),
        ),
        migrations.AddField(
            model_name="cardrequest",
            name="listing",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="requests", to="parsing.listing"
            ),
        ),
        migrations.AddIndex(
            model_name="cardrequest",
            index=models.Index(fields=["batch", "id"], name="card_request_in_batch"),
        ),
        migrations.AddIndex(
            model_name="cardrequest",
            index=models.Index(
                condition=models.Q(("outcome", "waiting")), fields=["batch", "article"], name="card_request_waiting"
            ),
        ),
        migrations.AddField(
            "catalogtask",
            "batch",
            models.ForeignKey("articles.Batch", models.CASCADE, null=True, related_name="search_tasks"),
        ),
        RECORD_WITH_THE_COMMIT,
    ]
