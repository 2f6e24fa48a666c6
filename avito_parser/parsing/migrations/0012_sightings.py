"""A sighting keeps only what the site showed, and belongs to the search that took its article's id."""

import django.db.models.deletion
import pgtrigger.migrations
from django.db import migrations, models

from avito_parser.articles.migrations._steps import RECORD_WITH_THE_COMMIT

INDEXES = ["finding_in_batch", "finding_of_id_list", "finding_awaiting", "finding_undecided", "finding_removed"]
VERDICT = [
    *("batch", "piece_price", "price_is_old", "shows_number", "is_own", "passed", "confirmed", "rejected_by"),
    *("grounds", "reason", "details", "awaits_card", "card", "card_failed", "removed"),
]
TEXT = ["title", "seller", "seller_id", "location", "snippet", "oem_number"]
CARD_TEXT = ["title", "seller", "seller_id", "location", "description", "characteristics"]
DROP_FUNCTIONS = """
    DROP FUNCTION IF EXISTS pgtrigger_share_text_fd45d, pgtrigger_share_text_96b47,
        pgtrigger_share_grounds_4f39f, pgtrigger_share_grounds_8a6c7
"""


class Migration(migrations.Migration):
    dependencies = [("parsing", "0011_searches"), ("validation", "0015_answers")]

    operations = [
        migrations.RenameField("catalogtask", "article", "search"),
        migrations.AlterField(
            model_name="catalogtask",
            name="search",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="task",
                to="parsing.search",
                verbose_name="search",
            ),
        ),
        migrations.AlterField(
            model_name="catalogtask",
            name="batch",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="search_tasks",
                to="articles.batch",
                verbose_name="batch",
            ),
        ),
        migrations.RemoveConstraint("sighting", "finding_once_per_article"),
        *(migrations.RemoveIndex("sighting", name) for name in INDEXES),
        *(migrations.RemoveField("sighting", name) for name in VERDICT + TEXT),
        migrations.RenameField("sighting", "article", "search"),
        migrations.AlterField(
            model_name="sighting",
            name="search",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="sightings",
                to="parsing.search",
                verbose_name="search",
            ),
        ),
        migrations.AlterField(
            model_name="sighting",
            name="text",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                editable=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="parsing.searchtext",
            ),
        ),
        migrations.AddConstraint(
            model_name="sighting",
            constraint=models.UniqueConstraint(fields=("search", "listing"), name="sighting_once_per_search"),
        ),
        pgtrigger.migrations.RemoveTrigger(
            model_name="snapshot",
            name="share_text",
        ),
        *(migrations.RemoveField("snapshot", name) for name in CARD_TEXT),
        migrations.AlterField(
            model_name="snapshot",
            name="text",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                editable=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="parsing.cardtext",
            ),
        ),
        migrations.DeleteModel(
            name="Grounds",
        ),
        migrations.DeleteModel(
            name="KeptIds",
        ),
        migrations.RunSQL(DROP_FUNCTIONS),
        RECORD_WITH_THE_COMMIT,
    ]
