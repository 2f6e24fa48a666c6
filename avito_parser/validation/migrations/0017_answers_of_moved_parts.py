"""A part that has moved to another market loses its current answers, which price a new part, and is judged again."""

from django.db import migrations

_DROP_AND_MARK_STALE = """
    WITH dropped AS (
        DELETE FROM validation_answer USING articles_part part
        WHERE part.id = part_id AND part.market <> 'new' AND article_id IS NULL
        RETURNING part_id
    )
    INSERT INTO validation_stalepart (part_id) SELECT DISTINCT part_id FROM dropped
"""


class Migration(migrations.Migration):
    dependencies = [("articles", "0015_markets_of_parts"), ("validation", "0016_markets")]

    operations = [migrations.RunSQL(_DROP_AND_MARK_STALE, migrations.RunSQL.noop)]
