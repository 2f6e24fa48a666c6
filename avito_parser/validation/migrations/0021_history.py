"""What a part's history needs to outlast pruning. A record that still has its verdicts gets its offers from them."""

import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models

from avito_parser.articles.migrations._steps import RECORD_WITH_THE_COMMIT

_NOTE_OFFERS = """
    UPDATE validation_answer SET offer_listings = ARRAY(
        SELECT jsonb_path_query(
            verdicts,
            '$[*] ? ((@.confirmed == true || @.details.doubt == "old_price") && @.piece_price > 0
                && !(@.is_own == true)).id'
        )::bigint
    )
    WHERE article_id IS NOT NULL AND verdicts IS NOT NULL AND confirmed IS NOT NULL
"""


class Migration(migrations.Migration):
    dependencies = [
        ("validation", "0020_review_and_movement"),
    ]

    operations = [
        migrations.AddField(
            model_name="answer",
            name="offer_listings",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.BigIntegerField(), editable=False, null=True, size=None
            ),
        ),
        migrations.CreateModel(
            name="PrunedSearch",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("search_id", models.BigIntegerField(db_index=True)),
                ("at", models.DateTimeField()),
                ("path", models.CharField(blank=True)),
                ("asked", django.contrib.postgres.fields.ArrayField(base_field=models.CharField(), size=None)),
                ("is_whole", models.BooleanField()),
                ("listings", models.JSONField()),
                (
                    "part",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="articles.part"
                    ),
                ),
            ],
            options={"default_permissions": ()},
        ),
        migrations.RunSQL(_NOTE_OFFERS, migrations.RunSQL.noop),
        RECORD_WITH_THE_COMMIT,
    ]
