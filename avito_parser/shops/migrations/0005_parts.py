"""A batch's shop queries name their parts."""

from django.db import migrations, models

from avito_parser.articles.migrations._steps import ANALYZE, RECORD_WITH_THE_COMMIT

NAME_PARTS = """
    SET CONSTRAINTS ALL IMMEDIATE;
    UPDATE shops_shopquery query SET part_id = article.part_id
    FROM shops_shopjob job JOIN articles_article article USING (batch_id)
    WHERE job.id = job_id AND (article.normalized, article.brand) = (query.normalized, query.brand)
"""


class Migration(migrations.Migration):
    dependencies = [("articles", "0013_batches_of_lists"), ("shops", "0004_prices_of_old_searches")]

    operations = [
        migrations.AddField(
            "shopquery",
            "part",
            models.ForeignKey("articles.Part", models.PROTECT, null=True, blank=True, related_name="+", db_index=False),
        ),
        migrations.RunSQL(NAME_PARTS),
        migrations.AddIndex("shopquery", models.Index(fields=["part", "id"], name="shop_query_of_part")),
        ANALYZE,
        RECORD_WITH_THE_COMMIT,
    ]
