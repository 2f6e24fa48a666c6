import django.contrib.postgres.fields
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("parsing", "0012_sightings"),
    ]

    operations = [
        migrations.AddField(
            model_name="catalogtask",
            name="query_listings",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.BigIntegerField(), db_default=[], editable=False, size=None
            ),
        ),
        migrations.AddField(
            model_name="catalogtask",
            name="query_place",
            field=models.PositiveSmallIntegerField(db_default=0, default=0, editable=False),
        ),
        migrations.AddField(
            model_name="catalogtask",
            name="query_start",
            field=models.PositiveIntegerField(db_default=0, default=0, editable=False),
        ),
        migrations.AddField(
            model_name="search",
            name="queries",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.CharField(), db_default=[], default=list, size=None, verbose_name="queries"
            ),
        ),
        migrations.AddField(
            model_name="sighting",
            name="is_reserved",
            field=models.BooleanField(db_default=False, default=False, verbose_name="reserved"),
        ),
        migrations.AddField(
            model_name="snapshot",
            name="is_reserved",
            field=models.BooleanField(db_default=False, default=False, verbose_name="reserved"),
        ),
        migrations.AddField(
            model_name="search",
            name="numbers",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.CharField(), db_default=[], default=list, editable=False, size=None
            ),
        ),
        migrations.RunSQL(
            "UPDATE parsing_search SET queries = ARRAY[query], numbers = ARRAY[query]", migrations.RunSQL.noop
        ),
    ]
