"""Batches and articles lose what has moved. Notes and rows belong to the upload that took their batch's id."""

import django.db.models.deletion
from django.db import migrations, models

from avito_parser.articles.migrations._steps import RECORD_WITH_THE_COMMIT

OF_ARTICLE = ["floor_price", "reference_price", "origin", "sought", "search_problem"]
OF_BATCH = ["cards_only", "first", "judges", "measured_at", "repeats"]


class Migration(migrations.Migration):
    dependencies = [("articles", "0012_lists"), ("parsing", "0012_sightings")]

    operations = [
        migrations.RemoveConstraint(
            model_name="article",
            name="article_once_per_brand",
        ),
        migrations.RemoveIndex(
            model_name="uploadrow",
            name="upload_row_in_batch",
        ),
        migrations.DeleteModel(
            name="RepeatChoice",
        ),
        *(migrations.RemoveField("article", name) for name in OF_ARTICLE),
        *(migrations.RemoveField("batch", name) for name in OF_BATCH),
        migrations.RemoveField("uploadrow", "brand"),
        migrations.AlterField(
            model_name="article",
            name="part",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="articles",
                to="articles.part",
                verbose_name="part",
            ),
        ),
        migrations.RenameField("importnote", "batch", "upload"),
        migrations.AlterField(
            model_name="importnote",
            name="upload",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="notes",
                to="articles.upload",
                verbose_name="upload",
            ),
        ),
        migrations.RenameField("uploadrow", "batch", "upload"),
        migrations.AlterField(
            model_name="uploadrow",
            name="upload",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="rows",
                to="articles.upload",
            ),
        ),
        migrations.AddIndex(
            model_name="article",
            index=models.Index(fields=["part", "id"], name="article_of_part"),
        ),
        migrations.AddIndex(
            model_name="uploadrow",
            index=models.Index(fields=["upload", "id"], name="row_in_upload"),
        ),
        RECORD_WITH_THE_COMMIT,
    ]
