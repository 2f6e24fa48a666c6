"""A shop price keeps the terms that it was chosen by. Stored ones take those in force at the upgrade."""

import json
from typing import Any

from django.conf import settings
from django.db import migrations, models

from avito_parser.articles.migrations._steps import RECORD_WITH_THE_COMMIT
from avito_parser.common.brands import BrandList

BRAND_PAIRS = """
    SELECT DISTINCT query.brand, offer.brand FROM shops_shopquery query
    JOIN shops_shopoffer offer ON offer.query_id = query.id WHERE query.part_id IS NOT NULL
"""
KEEP_BRANDS = """
    UPDATE shops_shopprice price SET same_brands = offered.brands
    FROM (
        SELECT query.job_id, query.normalized, query.brand, jsonb_object_agg(offer.brand, pair.same) AS brands
        FROM shops_shopquery query JOIN shops_shopoffer offer ON offer.query_id = query.id
        JOIN jsonb_to_recordset(%s::jsonb) AS pair (asked text, offered text, same boolean)
            ON (pair.asked, pair.offered) = (query.brand, offer.brand)
        GROUP BY 1, 2, 3
    ) offered
    WHERE (price.job_id, price.normalized, price.brand) = (offered.job_id, offered.normalized, offered.brand)
"""
# Whatever the brands say by now, the offer that was chosen did count.
KEEP_CHOSEN = """
    UPDATE shops_shopprice
    SET same_brands = same_brands || jsonb_build_object(offered_brand, nullif(brand_unknown IS NOT TRUE, false))
    WHERE price IS NOT NULL
"""


def keep_terms(apps: Any, schema_editor: Any) -> None:
    listed = apps.get_model("validation", "Brand").objects.filter(active=True).order_by("id")
    brands = BrandList(listed.values_list("names", "group"))
    with schema_editor.connection.cursor() as cursor:
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
        cursor.execute("UPDATE shops_shopprice SET max_age = %s", [settings.SHOP_PRICE_MAX_AGE])
        cursor.execute(BRAND_PAIRS)
        pairs = [{"asked": one, "offered": other, "same": brands.same(one, other)} for one, other in cursor.fetchall()]
        cursor.execute(KEEP_BRANDS, [json.dumps(pairs)])
        cursor.execute(KEEP_CHOSEN)


class Migration(migrations.Migration):
    dependencies = [("shops", "0005_parts"), ("validation", "0015_answers")]

    operations = [
        migrations.AddField("shopprice", "max_age", models.DurationField(null=True)),
        migrations.AddField("shopprice", "same_brands", models.JSONField(default=dict), preserve_default=False),
        migrations.RunPython(keep_terms),
        migrations.AlterField("shopprice", "max_age", models.DurationField()),
        RECORD_WITH_THE_COMMIT,
    ]
