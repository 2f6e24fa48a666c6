"""Answers and decisions, and the move of all stored data into them and into parts, lists and searches."""

import django.contrib.postgres.fields
import django.db.models.deletion
import django.db.models.functions.datetime
from django.db import migrations, models

from avito_parser.articles.migrations._steps import ANALYZE, RECORD_WITH_THE_COMMIT
from avito_parser.validation.migrations._upgrade import move_data


class Migration(migrations.Migration):
    dependencies = [
        ("articles", "0012_lists"),
        ("auth", "0012_alter_user_first_name_max_length"),
        ("console", "0004_queued_job_names"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("validation", "0014_rivals"),
    ]

    operations = [
        # Only a digest told which listing each was about. They are made again from the verdicts that they gave.
        migrations.RunSQL("TRUNCATE validation_aianswer"),
        migrations.CreateModel(
            name="Answer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("search_path", models.CharField(blank=True, verbose_name="search")),
                ("least_price", models.PositiveIntegerField(default=0, verbose_name="least price")),
                ("measured_at", models.DateTimeField(null=True, verbose_name="measured")),
                ("search_problem", models.TextField(blank=True, verbose_name="doubt about the search")),
                ("ai_checked", models.BooleanField(null=True, verbose_name="checked by AI")),
                ("verdicts", models.JSONField(editable=False, null=True)),
                ("reference_price", models.FloatField(null=True, verbose_name="reference price")),
                ("floor_price", models.FloatField(null=True, verbose_name="price floor")),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("COMPLETED", "Completed"),
                            ("NO_ORIGINAL", "No original found"),
                            ("ONLY_OWN", "Only you sell it"),
                            ("UNDECIDED", "Not fully checked"),
                            ("REJECTED", "Too few passed"),
                            ("NO_RESULTS", "No results"),
                        ],
                        verbose_name="outcome",
                    ),
                ),
                ("found", models.PositiveIntegerField(null=True, verbose_name="found")),
                ("passed", models.PositiveIntegerField(null=True, verbose_name="passed")),
                ("confirmed", models.PositiveIntegerField(null=True, verbose_name="confirmed")),
                (
                    "confidence",
                    models.CharField(
                        blank=True,
                        choices=[("high", "high"), ("low", "low"), ("none", "none")],
                        verbose_name="confidence",
                    ),
                ),
                ("undecided", models.PositiveIntegerField(null=True, verbose_name="undecided")),
                ("failed_cards", models.PositiveIntegerField(null=True, verbose_name="cards that could not be read")),
                ("old_prices", models.PositiveIntegerField(null=True, verbose_name="prices not read again")),
                ("rejections", models.JSONField(default=dict, verbose_name="rejections by rule")),
                ("sellers", models.PositiveIntegerField(null=True, verbose_name="sellers")),
                ("lowest", models.FloatField(null=True, verbose_name="lowest price")),
                ("median", models.FloatField(null=True, verbose_name="median price")),
                ("highest", models.FloatField(null=True, verbose_name="highest price")),
                (
                    "prices",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.FloatField(), editable=False, null=True, size=None
                    ),
                ),
                ("views_per_day", models.FloatField(null=True, verbose_name="views a day")),
                (
                    "listings_with_views",
                    models.PositiveIntegerField(null=True, verbose_name="listings behind the views"),
                ),
                ("demand_from", models.DateTimeField(null=True, verbose_name="demand can be known from")),
                ("cheapest_listing", models.BigIntegerField(null=True, verbose_name="cheapest offer")),
                ("cheapest_shows_number", models.BooleanField(null=True, verbose_name="shows the number")),
                ("unconfirmed_listing", models.BigIntegerField(null=True, verbose_name="cheapest unconfirmed offer")),
                ("lowest_unconfirmed", models.FloatField(null=True, verbose_name="Cheapest unconfirmed, ₽")),
                (
                    "too_cheap_listing",
                    models.BigIntegerField(null=True, verbose_name="cheapest offer rejected for its price alone"),
                ),
                ("too_cheap_price", models.FloatField(null=True, verbose_name="Too cheap, ₽")),
                ("own_listing", models.BigIntegerField(null=True, verbose_name="own listing")),
                ("own_listed", models.FloatField(null=True, verbose_name="own listing's price")),
                ("compared_with", models.DateTimeField(null=True, verbose_name="compared with")),
                ("changes", models.JSONField(null=True, verbose_name="changes")),
                ("moves", models.PositiveIntegerField(null=True, verbose_name="number of changes")),
                ("previous_median", models.FloatField(null=True, verbose_name="median in the last measurement")),
                ("lowest_change", models.FloatField(null=True, verbose_name="change of the lowest price")),
                ("undercut_up_to", models.FloatField(editable=False, null=True)),
                (
                    "offer_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), default=list, editable=False, size=None
                    ),
                ),
                (
                    "offer_sellers",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), default=list, editable=False, size=None
                    ),
                ),
                (
                    "seller_prices",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.FloatField(null=True), default=list, editable=False, size=None
                    ),
                ),
                (
                    "seller_marks",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.IntegerField(), default=list, editable=False, size=None
                    ),
                ),
            ],
            options={
                "verbose_name": "answer",
                "verbose_name_plural": "answers",
            },
        ),
        migrations.CreateModel(
            name="Edition",
            fields=[
                ("name", models.CharField(primary_key=True, serialize=False)),
                ("digest", models.CharField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="ListingDecision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("author", models.CharField(blank=True, verbose_name="author")),
                (
                    "created_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), verbose_name="created"),
                ),
                ("listing_id", models.BigIntegerField(verbose_name="Avito id")),
                ("title", models.TextField(blank=True, verbose_name="title")),
                ("passed", models.BooleanField(verbose_name="passed")),
            ],
            options={
                "verbose_name": "decision on a listing",
                "verbose_name_plural": "decisions on listings",
                "permissions": [("add_overruling", "Can decide on a listing")],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="SellerDecision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("author", models.CharField(blank=True, verbose_name="author")),
                (
                    "created_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), verbose_name="created"),
                ),
                ("name", models.CharField(max_length=200, unique=True, verbose_name="name or profile id")),
                (
                    "standing",
                    models.CharField(
                        choices=[("mine", "this is me"), ("block", "blocked"), ("trust", "trusted")],
                        verbose_name="decision",
                    ),
                ),
            ],
            options={
                "verbose_name": "decision on a seller",
                "verbose_name_plural": "decisions on sellers",
                "permissions": [("add_seller", "Can decide on a seller")],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="StalePart",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.RemoveField(
            model_name="aianswer",
            name="number",
        ),
        migrations.AddField(
            model_name="aianswer",
            name="kind",
            field=models.CharField(
                choices=[("text", "listing's text"), ("photo", "photo")], default="text", verbose_name="kind"
            ),
        ),
        migrations.AddField(
            model_name="aianswer",
            name="listing_id",
            field=models.BigIntegerField(verbose_name="Avito id"),
        ),
        migrations.AddField(
            model_name="aianswer",
            name="model",
            field=models.CharField(blank=True, default="", verbose_name="model"),
        ),
        migrations.AddField(
            model_name="aianswer",
            name="part",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="articles.part",
                verbose_name="part",
            ),
        ),
        migrations.AddField(
            model_name="aianswer",
            name="pictures",
            field=models.CharField(blank=True, default="", verbose_name="photos' fingerprint"),
        ),
        migrations.AddField(
            model_name="aianswer",
            name="wording",
            field=models.CharField(blank=True, default="", verbose_name="question's fingerprint"),
        ),
        migrations.AddField(
            model_name="brand",
            name="group",
            field=models.CharField(
                blank=True,
                default="",
                help_text="Brands of one group share their part numbers, as Audi and Volkswagen do under VAG.",
                max_length=200,
                verbose_name="group",
            ),
        ),
        migrations.AlterField(
            model_name="aianswer",
            name="fingerprint",
            field=models.CharField(verbose_name="fingerprint"),
        ),
        migrations.AddField(
            model_name="answer",
            name="article",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="answer",
                to="articles.article",
                verbose_name="part number",
            ),
        ),
        migrations.AddField(
            model_name="answer",
            name="part",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="answers",
                to="articles.part",
                verbose_name="part",
            ),
        ),
        migrations.AddField(
            model_name="answer",
            name="search",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="parsing.search",
                verbose_name="search",
            ),
        ),
        migrations.AddField(
            model_name="listingdecision",
            name="part",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="decisions",
                to="articles.part",
                verbose_name="part",
            ),
        ),
        migrations.AddField(
            model_name="stalepart",
            name="part",
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="articles.part"),
        ),
        # A backup that was just restored has no statistics.
        ANALYZE,
        migrations.RunPython(move_data),
        migrations.AddIndex(
            model_name="aianswer",
            index=models.Index(fields=["part", "listing_id"], name="answer_of_listing"),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.UniqueConstraint(
                condition=models.Q(("article", None)),
                fields=("part", "search_path", "least_price"),
                name="one_current_answer",
            ),
        ),
        migrations.AddConstraint(
            model_name="listingdecision",
            constraint=models.UniqueConstraint(fields=("part", "listing_id"), name="decision_once_per_part"),
        ),
        migrations.DeleteModel(
            name="Overruling",
        ),
        migrations.DeleteModel(
            name="Seller",
        ),
        migrations.DeleteModel(
            name="Summary",
        ),
        migrations.DeleteModel(
            name="ValidationResult",
        ),
        RECORD_WITH_THE_COMMIT,
    ]
