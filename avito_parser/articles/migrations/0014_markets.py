import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.db.models.deletion
from django.db import migrations, models

from avito_parser.articles.migrations._steps import RECORD_WITH_THE_COMMIT


class Migration(migrations.Migration):
    dependencies = [
        ("articles", "0013_batches_of_lists"),
        ("shops", "0006_terms_of_prices"),
    ]

    operations = [
        migrations.CreateModel(
            name="OtherNumber",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.CharField(verbose_name="part number")),
                ("normalized", models.CharField(verbose_name="normalised number")),
                ("brand", models.CharField(blank=True, default="", verbose_name="brand")),
                (
                    "kind",
                    models.CharField(
                        choices=[("same", "the same part"), ("cross", "a cross number")], verbose_name="kind"
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.RemoveConstraint(
            model_name="part",
            name="part_once",
        ),
        migrations.AddField(
            model_name="article",
            name="condition",
            field=models.CharField(
                blank=True,
                choices=[("new", "new"), ("used", "used")],
                db_default="",
                default="",
                verbose_name="condition",
            ),
        ),
        migrations.AddField(
            model_name="batch",
            name="condition",
            field=models.CharField(
                blank=True, choices=[("new", "new"), ("used", "used")], default="", verbose_name="condition"
            ),
        ),
        migrations.AddField(
            model_name="batch",
            name="searches_cross_numbers",
            field=models.BooleanField(default=False, verbose_name="search cross numbers too"),
        ),
        migrations.AddField(
            model_name="listrow",
            name="ad_ids",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.BigIntegerField(),
                blank=True,
                db_default=[],
                default=list,
                size=None,
                verbose_name="Avito ids",
            ),
        ),
        migrations.AddField(
            model_name="listrow",
            name="condition",
            field=models.CharField(
                blank=True,
                choices=[("new", "new"), ("used", "used")],
                db_default="",
                default="",
                verbose_name="condition",
            ),
        ),
        migrations.AddField(
            model_name="part",
            name="market",
            field=models.CharField(
                choices=[("new", "new"), ("analog", "analog"), ("used", "used")],
                db_default="new",
                default="new",
                verbose_name="market",
            ),
        ),
        migrations.AddField(
            model_name="partlist",
            name="condition",
            field=models.CharField(
                blank=True, choices=[("new", "new"), ("used", "used")], default="", verbose_name="condition"
            ),
        ),
        migrations.AddField(
            model_name="partlist",
            name="searches_cross_numbers",
            field=models.BooleanField(default=False, verbose_name="search cross numbers too"),
        ),
        migrations.AddIndex(
            model_name="listrow",
            index=django.contrib.postgres.indexes.GinIndex(fields=["ad_ids"], name="row_ad_ids"),
        ),
        migrations.AddConstraint(
            model_name="part",
            constraint=models.UniqueConstraint(fields=("number_key", "brand_key", "market"), name="part_once"),
        ),
        migrations.AddField(
            model_name="othernumber",
            name="part",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="other_numbers",
                to="articles.part",
            ),
        ),
        migrations.AddConstraint(
            model_name="othernumber",
            constraint=models.UniqueConstraint(fields=("part", "normalized"), name="other_number_once"),
        ),
        RECORD_WITH_THE_COMMIT,
    ]
