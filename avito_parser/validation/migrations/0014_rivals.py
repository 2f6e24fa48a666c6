import django.contrib.postgres.fields
from django.db import migrations, models

FILL = """
    UPDATE validation_summary summary SET offer_ids = ids, offer_sellers = keys, seller_prices = prices
    FROM (
        SELECT article_id, array_agg(id) AS ids, array_agg(key) AS keys, array_agg(price) AS prices
        FROM (
            SELECT article_id, finding.id, key, CASE
                WHEN row_number() OVER (PARTITION BY article_id, key ORDER BY piece_price) = 1 THEN piece_price
            END AS price
            FROM parsing_finding finding
            LEFT JOIN parsing_searchtext shown ON shown.id = finding.text_id
            LEFT JOIN parsing_snapshot card ON card.id = finding.card_id
            LEFT JOIN parsing_cardtext told ON told.id = card.text_id,
            coalesce(
                nullif(shown.seller_id, ''), nullif(told.seller_id, ''), lower(nullif(shown.seller, '')),
                lower(told.seller)
            ) AS who,
            LATERAL (
                SELECT ('x' || left(encode(sha256(convert_to(who, 'UTF8')), 'hex'), 15))::bit(60)::bigint AS key
            ) digest
            WHERE passed AND confirmed IS NOT false AND NOT (removed OR is_own) AND piece_price > 0
                AND who NOT IN ('', 'пользователь', 'продавец', 'частное лицо', 'компания')
        ) offers GROUP BY article_id
    ) parts WHERE parts.article_id = summary.article_id
"""


class Migration(migrations.Migration):
    dependencies = [
        ("parsing", "0009_decisions"),
        ("validation", "0013_photos_and_bounds"),
    ]

    operations = [
        migrations.AddField(
            model_name="summary",
            name="offer_ids",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.BigIntegerField(), default=list, editable=False, size=None
            ),
        ),
        migrations.AddField(
            model_name="summary",
            name="offer_sellers",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.BigIntegerField(), default=list, editable=False, size=None
            ),
        ),
        migrations.AddField(
            model_name="summary",
            name="seller_prices",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.FloatField(null=True), default=list, editable=False, size=None
            ),
        ),
        migrations.RunSQL(FILL, migrations.RunSQL.noop),
    ]
