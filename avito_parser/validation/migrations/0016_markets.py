"""The figures of the three markets. Every stored answer is about the market of new parts."""

from django.db import migrations, models

_COPY_THE_MAIN_FIGURES = """
    UPDATE validation_answer
    SET new_lowest = lowest, new_median = median, new_sellers = sellers, new_cheapest_listing = cheapest_listing,
        lowest_in_stock = lowest, median_in_stock = median
"""


class Migration(migrations.Migration):
    dependencies = [("validation", "0015_answers")]

    operations = [
        migrations.AddField(
            model_name="answer",
            name="lowest_in_stock",
            field=models.FloatField(null=True, verbose_name="lowest price in stock"),
        ),
        migrations.AddField(
            model_name="answer",
            name="median_in_stock",
            field=models.FloatField(null=True, verbose_name="median price in stock"),
        ),
        migrations.AddField(model_name="answer", name="new_lowest", field=models.FloatField(editable=False, null=True)),
        migrations.AddField(model_name="answer", name="new_median", field=models.FloatField(editable=False, null=True)),
        migrations.AddField(
            model_name="answer", name="new_sellers", field=models.PositiveIntegerField(editable=False, null=True)
        ),
        migrations.AddField(
            model_name="answer", name="new_cheapest_listing", field=models.BigIntegerField(editable=False, null=True)
        ),
        migrations.AddField(
            model_name="answer", name="analog_lowest", field=models.FloatField(editable=False, null=True)
        ),
        migrations.AddField(
            model_name="answer", name="analog_median", field=models.FloatField(editable=False, null=True)
        ),
        migrations.AddField(
            model_name="answer", name="analog_sellers", field=models.PositiveIntegerField(editable=False, null=True)
        ),
        migrations.AddField(
            model_name="answer", name="analog_cheapest_listing", field=models.BigIntegerField(editable=False, null=True)
        ),
        migrations.AddField(
            model_name="answer", name="used_lowest", field=models.FloatField(editable=False, null=True)
        ),
        migrations.AddField(
            model_name="answer", name="used_median", field=models.FloatField(editable=False, null=True)
        ),
        migrations.AddField(
            model_name="answer", name="used_sellers", field=models.PositiveIntegerField(editable=False, null=True)
        ),
        migrations.AddField(
            model_name="answer", name="used_cheapest_listing", field=models.BigIntegerField(editable=False, null=True)
        ),
        migrations.RunSQL(_COPY_THE_MAIN_FIGURES, migrations.RunSQL.noop),
    ]
