"""Room for parts, lists and uploads, which validation's 0015 fills."""

import django.contrib.postgres.fields
import django.db.models.deletion
import django.db.models.functions.datetime
import django.db.models.functions.text
from django.db import migrations, models

from avito_parser.articles.migrations._steps import RECORD_WITH_THE_COMMIT


class Migration(migrations.Migration):
    dependencies = [
        ("articles", "0011_search_without_query"),
        ("fleet", "0004_ai_switch"),
        ("parsing", "0011_searches"),
    ]

    operations = [
        migrations.CreateModel(
            name="ListRow",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.CharField(verbose_name="part number")),
                ("normalized", models.CharField(verbose_name="normalised number")),
                ("brand", models.CharField(blank=True, verbose_name="brand")),
                ("name", models.CharField(blank=True, verbose_name="name")),
                (
                    "cost",
                    models.DecimalField(blank=True, decimal_places=2, max_digits=14, null=True, verbose_name="cost"),
                ),
                (
                    "own_price",
                    models.DecimalField(
                        blank=True, decimal_places=2, max_digits=14, null=True, verbose_name="own price"
                    ),
                ),
                ("stock", models.PositiveIntegerField(blank=True, null=True, verbose_name="stock")),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Part",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.CharField(verbose_name="part number")),
                ("brand", models.CharField(blank=True, verbose_name="brand")),
                ("name", models.CharField(blank=True, verbose_name="name")),
                ("number_key", models.CharField(verbose_name="normalised number")),
                ("brand_key", models.CharField(blank=True, verbose_name="brand's key")),
            ],
            options={
                "verbose_name": "part",
                "verbose_name_plural": "parts",
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="PartList",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "priority",
                    models.SmallIntegerField(default=0, help_text="A higher one goes first.", verbose_name="priority"),
                ),
                (
                    "card_limit",
                    models.PositiveIntegerField(blank=True, null=True, verbose_name="cards to read, cheapest first"),
                ),
                (
                    "cards_until_sure",
                    models.BooleanField(default=False, verbose_name="cards only until the lowest price is sure"),
                ),
                (
                    "shop_days",
                    models.PositiveSmallIntegerField(blank=True, null=True, verbose_name="shop offers within, days"),
                ),
                ("least_price", models.PositiveIntegerField(blank=True, null=True, verbose_name="least price")),
                ("search_path", models.CharField(blank=True, default="", verbose_name="search")),
                ("photo_limit", models.PositiveSmallIntegerField(default=0, verbose_name="photo checks for a part")),
                ("ai_budget", models.FloatField(blank=True, null=True, verbose_name="AI budget, $")),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                (
                    "created_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), verbose_name="created"),
                ),
                ("repeat_query", models.CharField(blank=True, default="", editable=False)),
                (
                    "repeat_parts",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), editable=False, null=True, size=None
                    ),
                ),
            ],
            options={
                "verbose_name": "list",
                "verbose_name_plural": "lists",
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "created_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), verbose_name="created"),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.AddField(
            model_name="article",
            name="cards",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.BigIntegerField(), db_default=[], editable=False, size=None
            ),
        ),
        migrations.AddField(
            model_name="article",
            name="failed_listings",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.BigIntegerField(), db_default=[], editable=False, size=None
            ),
        ),
        migrations.AddField(
            model_name="article",
            name="removed_listings",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.BigIntegerField(), db_default=[], editable=False, size=None
            ),
        ),
        migrations.AddField(
            model_name="article",
            name="search",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="articles",
                to="parsing.search",
                verbose_name="search",
            ),
        ),
        migrations.AddField(
            model_name="article",
            name="unanswered_photos",
            field=models.JSONField(db_default={}, editable=False),
        ),
        migrations.AddField(
            model_name="article",
            name="unanswered_texts",
            field=models.JSONField(db_default={}, editable=False),
        ),
        migrations.AddField(
            model_name="batch",
            name="kind",
            field=models.CharField(
                choices=[
                    ("upload", "an upload"),
                    ("again", "measured again"),
                    ("repeat", "a repeat"),
                    ("cards", "cards only, with no search"),
                    ("judge", "judged again, with no page loaded"),
                    ("ids", "listing ids"),
                ],
                default="upload",
                verbose_name="kind",
            ),
        ),
        migrations.AddField(
            model_name="batch",
            name="source",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="articles.batch",
                verbose_name="made from",
            ),
        ),
        migrations.AddConstraint(
            model_name="part",
            constraint=models.UniqueConstraint(fields=("number_key", "brand_key"), name="part_once"),
        ),
        migrations.AddField(
            model_name="listrow",
            name="part",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="rows",
                to="articles.part",
                verbose_name="part",
            ),
        ),
        migrations.AddField(
            model_name="uploadrow",
            name="part",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="articles.part",
            ),
        ),
        migrations.AddField(
            model_name="listrow",
            name="part_list",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="rows", to="articles.partlist"
            ),
        ),
        migrations.AddField(
            model_name="batch",
            name="part_list",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="batches",
                to="articles.partlist",
                verbose_name="list",
            ),
        ),
        migrations.AddField(
            model_name="partlist",
            name="upload",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="lists",
                to="articles.upload",
            ),
        ),
        migrations.AddField(
            model_name="batch",
            name="upload",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="batches",
                to="articles.upload",
            ),
        ),
        migrations.AddIndex(
            model_name="listrow",
            index=models.Index(fields=["part_list", "id"], name="row_in_list"),
        ),
        migrations.AddConstraint(
            model_name="partlist",
            constraint=models.UniqueConstraint(
                django.db.models.functions.text.Lower("name"),
                name="list_name_once",
                violation_error_message="Another list has this name.",
            ),
        ),
        # The constraint comes once the parts are stored.
        migrations.AddField(
            "article",
            "part",
            models.ForeignKey(
                "articles.Part", models.PROTECT, null=True, related_name="articles", db_index=False, db_constraint=False
            ),
        ),
        RECORD_WITH_THE_COMMIT,
    ]
