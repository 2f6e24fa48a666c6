import django.contrib.postgres.fields
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("validation", "0019_offers_to_follow"),
    ]

    operations = [
        migrations.AddField(
            model_name="answer",
            name="days_on_market",
            field=models.FloatField(null=True, verbose_name="days on the market"),
        ),
        migrations.AddField(
            model_name="answer",
            name="gone_per_month",
            field=models.FloatField(null=True, verbose_name="offers gone a month"),
        ),
        migrations.AddField(
            model_name="answer",
            name="movement_from",
            field=models.DateTimeField(null=True, verbose_name="movement can be known from"),
        ),
        migrations.AddField(
            model_name="answer",
            name="named_by_listings",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.BigIntegerField(), db_default=[], default=list, editable=False, size=None
            ),
        ),
        migrations.AddField(
            model_name="answer",
            name="named_by_sellers",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.BigIntegerField(null=True), db_default=[], default=list, editable=False, size=None
            ),
        ),
        migrations.AddField(
            model_name="answer",
            name="named_numbers",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.CharField(), db_default=[], default=list, editable=False, size=None
            ),
        ),
        migrations.AddField(
            model_name="answer",
            name="review_listings",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.BigIntegerField(), db_default=[], default=list, editable=False, size=None
            ),
        ),
        migrations.AddField(
            model_name="answer",
            name="review_prices",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.FloatField(), db_default=[], default=list, editable=False, size=None
            ),
        ),
        migrations.AddField(
            model_name="answer",
            name="review_stakes",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.FloatField(), db_default=[], default=list, editable=False, size=None
            ),
        ),
        migrations.AddField(
            model_name="listingdecision",
            name="market",
            field=models.CharField(blank=True, db_default="", verbose_name="market"),
        ),
    ]
