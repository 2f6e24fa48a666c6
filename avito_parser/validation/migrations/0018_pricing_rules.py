"""Pricing rules for brands and lists, and the offers that a suggestion may follow. The stored rule is the default."""

import django.contrib.postgres.fields
import django.core.validators
import django.db.models.deletion
import django.db.models.functions.comparison
import django.db.models.functions.text
from django.db import migrations, models

from avito_parser.articles.migrations._steps import RECORD_WITH_THE_COMMIT

# Only the first rule was ever read.
_KEEP_ONE_RULE = "DELETE FROM validation_pricingrule WHERE id > (SELECT min(id) FROM validation_pricingrule)"


class Migration(migrations.Migration):
    dependencies = [
        ("articles", "0018_repeats_to_watches"),
        ("validation", "0017_answers_of_moved_parts"),
    ]

    operations = [
        migrations.RunSQL(_KEEP_ONE_RULE, migrations.RunSQL.noop),
        migrations.AddField(
            model_name="answer",
            name="stock_listings",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.BigIntegerField(), editable=False, null=True, size=None
            ),
        ),
        migrations.AddField(
            model_name="answer",
            name="stock_prices",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.FloatField(), editable=False, null=True, size=None
            ),
        ),
        migrations.AddField(
            model_name="answer",
            name="stock_sellers",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.BigIntegerField(null=True), editable=False, null=True, size=None
            ),
        ),
        migrations.AddField(
            model_name="pricingrule",
            name="brand",
            field=models.CharField(blank=True, default="", max_length=200, verbose_name="brand"),
        ),
        migrations.AddField(
            model_name="pricingrule",
            name="drop_percent",
            field=models.FloatField(
                blank=True,
                default=15,
                help_text="Leave it empty to turn this guard off.",
                null=True,
                validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(90)],
                verbose_name="with no cost, at most under the last price that you set, %",
            ),
        ),
        migrations.AddField(
            model_name="pricingrule",
            name="lone_percent",
            field=models.FloatField(
                blank=True,
                default=25,
                help_text="Leave it empty to turn this guard off.",
                null=True,
                validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(90)],
                verbose_name="an offer is lone if it is under the next seller's by over, %",
            ),
        ),
        migrations.AddField(
            model_name="pricingrule",
            name="most_days",
            field=models.PositiveSmallIntegerField(
                blank=True,
                default=7,
                help_text="Leave it empty to turn this guard off.",
                null=True,
                verbose_name="greatest age of the prices, days",
            ),
        ),
        migrations.AddField(
            model_name="pricingrule",
            name="part_list",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="articles.partlist",
                verbose_name="list",
            ),
        ),
        migrations.AddField(
            model_name="pricingrule",
            name="rivals_left_out",
            field=models.TextField(
                blank=True,
                default="",
                help_text="A name or a profile's address on each line.",
                verbose_name="rivals to leave out",
            ),
        ),
        migrations.AddField(
            model_name="pricingrule",
            name="rounding",
            field=models.CharField(
                choices=[("1", "to a rouble"), ("10", "to 10 ₽"), ("50", "to 50 ₽"), ("90", "to end in 90")],
                default="1",
                verbose_name="rounding",
            ),
        ),
        migrations.AddField(
            model_name="pricingrule",
            name="step_percent",
            field=models.FloatField(
                blank=True,
                default=15,
                help_text="Leave it empty to turn this guard off.",
                null=True,
                validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(90)],
                verbose_name="greatest step, %",
            ),
        ),
        migrations.AddConstraint(
            model_name="pricingrule",
            constraint=models.UniqueConstraint(
                django.db.models.functions.text.Lower("brand"),
                django.db.models.functions.comparison.Coalesce("part_list", 0, output_field=models.BigIntegerField()),
                name="pricing_rule_once",
            ),
        ),
        RECORD_WITH_THE_COMMIT,
    ]
