"""How long the upgrade to parts and lists takes, and how much the database grows.

The last release before them is filled by SQL: a list measured twice, with two listings in five passed and read.
"""

import argparse
import os
import tempfile
from pathlib import Path
from time import monotonic

import django
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from avito_parser.fleet.database import fetch_value
from avito_parser.launch.prepare import embedded_postgres, prepare_data_folder, prepare_database, start_database

_RELEASED = [
    ("articles", "0010_photos_and_bounds"),
    ("console", "0003_decisions"),
    ("fleet", "0003_photos_and_bounds"),
    ("parsing", "0010_photos_and_bounds"),
    ("proxies", "0003_real_site"),
    ("shops", "0003_trusted_prices"),
    ("validation", "0014_rivals"),
]
_LISTINGS_OF_A_PART = 25
_MEASUREMENTS = 2
# Listing n is of part n / 25, and has the texts and grounds of the same id. The sharing triggers have nothing to do.
_FILL = """
    SET LOCAL session_replication_role = replica;
    CREATE TEMPORARY VIEW ad AS
    SELECT n, n / 25 AS part, mod(n, 25) < 10 AS passes, 1000 + 10 * mod(n, 25) AS price,
        'Фильтр масляный 1K' || (1000000 + n / 25) AS title, 'Склад ' || mod(n, 20011) AS seller,
        md5(mod(n, 20011)::text) AS profile, repeat(md5(n::text), 8) AS words
    FROM generate_series(0, {parts} * 25 - 1) n;
    CREATE TEMPORARY VIEW run AS SELECT batch, now() - make_interval(days => 7 * (3 - batch)) AS at
    FROM generate_series(1, 2) batch;
    CREATE TEMPORARY VIEW seen AS
    SELECT *, (batch - 1) * {parts} * 25 + n + 1 AS id, (batch - 1) * {parts} + part + 1 AS article FROM run, ad;

    INSERT INTO articles_batch (id, name, first_id, created_at, priority, search_path, cards_only, cards_until_sure,
        photo_limit, skips_ai, tokens_read, tokens_written)
    SELECT batch, 'Склад', nullif(batch - 1, 0), at, 0, '', false, false, 0, false, 0, 0 FROM run;
    INSERT INTO articles_article (id, batch_id, number, normalized, brand, name, own_price, priority, state, problem,
        search_problem, ai_checked, awaits_validator)
    SELECT article, batch, '1K' || (1000000 + part), '1K' || (1000000 + part), 'VAG', 'Фильтр', 1035, 0, 'COMPLETED',
        '', '', true, false
    FROM seen WHERE mod(n, 25) = 0;
    INSERT INTO articles_uploadrow (batch_id, sheet, line, cells, is_header, normalized, brand)
    SELECT 1, '', id, jsonb_build_array(number, brand, name), false, normalized, brand
    FROM articles_article WHERE batch_id = 1;
    INSERT INTO parsing_catalogtask (article_id, outcome, finished_at, problem, priority, own_trouble, proxies_lost,
        good_proxies_lost, checkpoint, last_page_was_stale)
    SELECT id, 'completed', at, '', 0, '0', 0, 0, 1, false FROM articles_article JOIN run ON batch = batch_id;

    INSERT INTO parsing_listing (id, title, price, seller) SELECT n, title, price, seller FROM ad;
    INSERT INTO parsing_searchtext (id, listing_id, title, seller, seller_id, location, snippet, oem_number)
    SELECT n, n, title, seller, profile, 'Москва', words, '' FROM ad;
    INSERT INTO parsing_cardtext (id, listing_id, title, seller, seller_id, location, description, characteristics)
    SELECT n, n, title, seller, profile, 'Москва', words || words, '{{"Состояние": "Новое"}}' FROM ad WHERE passes;
    INSERT INTO parsing_grounds (id, listing_id, reason, details)
    SELECT n, n, CASE WHEN passes THEN '' ELSE 'stop word: б/у' END,
        CASE WHEN passes THEN '{{"evidence": "number"}}' ELSE '{{"rule": "stop_word", "word": "б/у"}}' END::jsonb
    FROM ad;
    INSERT INTO parsing_snapshot (id, listing_id, text_id, price, price_unit, price_is_from, published_text, seen_at,
        views_total)
    SELECT id, n, n, price, '', false, '', at, 100 * batch FROM seen WHERE passes;
    INSERT INTO parsing_finding (id, batch_id, article_id, listing_id, text_id, grounds_id, card_id, price, piece_price,
        seen_at, passed, confirmed, rejected_by, shows_number, price_unit, price_is_from, published_text, promoted,
        awaits_card, removed, card_failed, price_is_old, off_query, is_own)
    SELECT id, batch, article, n, n, n, CASE WHEN passes THEN id END, price, price, at, passes, passes,
        CASE WHEN passes THEN '' ELSE 'mechanical' END, true, '', false, '', false, false, false, false, false, false,
        false
    FROM seen ORDER BY id;
    INSERT INTO validation_validationresult (finding_id, stage, passed, confirmed, grounds_id)
    SELECT id, stage, passed, confirmed, grounds_id
    FROM parsing_finding, unnest(ARRAY['mechanical', 'ai', 'card']) stage WHERE passed OR stage = 'mechanical';
    INSERT INTO validation_aianswer (fingerprint, number, passed, confirmed, reason)
    SELECT md5(n::text), '1K' || (1000000 + part), true, false, '' FROM ad WHERE passes;
    INSERT INTO validation_summary (article_id, found, passed, confirmed, confidence, undecided, sellers, lowest,
        median, highest, rank, undercut, failed_cards, old_prices, listings_with_views, rejections, offer_ids,
        offer_sellers, seller_prices)
    SELECT article_id, 25, 10, 10, 'high', 0, 10, 1000, 1045, 1090, 5, false, 0, 0, 0, '{{"stop_word": 15}}',
        array_agg(id), array_agg(listing_id), array_agg(piece_price)
    FROM parsing_finding WHERE passed GROUP BY article_id;
    DROP VIEW seen, run, ad
"""


def _megabytes() -> float:
    return fetch_value("SELECT pg_database_size(current_database())") / 2**20


def _measure(listings: int) -> None:
    parts = listings // (_LISTINGS_OF_A_PART * _MEASUREMENTS)
    MigrationExecutor(connection).migrate(_RELEASED)
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN; {_FILL.format(parts=parts)}; COMMIT")
        cursor.execute("VACUUM ANALYZE")
    size_before = _megabytes()
    started = monotonic()
    prepare_database()
    seconds = monotonic() - started
    assert fetch_value("SELECT count(*) FROM validation_answer WHERE article_id IS NULL") == parts
    assert fetch_value("SELECT sum(jsonb_array_length(verdicts)) FROM validation_answer WHERE article_id > 0") == (
        parts * _LISTINGS_OF_A_PART * _MEASUREMENTS
    )
    print(f"{listings:,} listings of {parts:,} parts: upgraded in {seconds:.0f} s")
    print(f"The database went from {size_before:,.0f} MB to {_megabytes():,.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--listings", type=int, default=1_000_000)
    listings = parser.parse_args().listings
    with tempfile.TemporaryDirectory() as folder:
        # When root runs us, PostgreSQL runs as another user.
        Path(folder).chmod(0o711)
        os.environ.update(DJANGO_SETTINGS_MODULE="avito_parser.settings", DATA_DIR=folder, DATABASE_URL="")
        django.setup()
        try:
            prepare_data_folder()
            start_database()
            _measure(listings)
        finally:
            embedded_postgres().stop()


if __name__ == "__main__":
    main()
