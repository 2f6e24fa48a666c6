"""Moving stored batches into parts, lists, searches and answers. Migration 0015 does it all in one transaction.

A list and its upload take the id of the uploaded batch, and a search that of its article, so no large table is copied.
"""

from typing import Any

from avito_parser.validation.migrations._upgrade import answers, cards, decisions, lists, parts, repeats, searches

_BEGIN = """
    LOCK articles_batch, articles_article, parsing_catalogtask, parsing_sighting, parsing_snapshot, validation_summary,
        validation_validationresult, validation_overruling, validation_seller IN EXCLUSIVE MODE;
    SET CONSTRAINTS ALL IMMEDIATE;
    SET LOCAL work_mem = '64MB';
    SET LOCAL jit = off;
    -- The new tables have no statistics, and a loop chosen for one row would cost the square.
    SET LOCAL enable_nestloop = off
"""
_WITH_GIVEN_IDS = (
    "articles_part",
    "articles_upload",
    "articles_partlist",
    "parsing_search",
    "validation_sellerdecision",
)


def move_data(apps: Any, schema_editor: Any) -> None:
    with schema_editor.connection.cursor() as cursor:
        cursor.execute(_BEGIN)
        catalogue = parts.make_parts(apps, cursor)
        decisions.move_overrulings(apps, cursor, catalogue)
        decisions.move_sellers(apps)
        decisions.move_permissions(apps)
        lists.make_lists(apps, cursor)
        repeats.move_repeats(apps)
        searches.make_searches(cursor)
        searches.make_sellers(cursor)
        cards.move_cards(cursor)
        answers.make_answers(cursor)
        searches.drop_findings_of_ids(cursor)
        for table in _WITH_GIVEN_IDS:
            cursor.execute(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}")
