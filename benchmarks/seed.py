"""A throwaway embedded database, filled by SQL with finished batches of made-up listings."""

import os
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import django
from django.apps import apps
from django.conf import settings
from django.db import connection, models, transaction

from avito_parser.launch.prepare import embedded_postgres, prepare_database

FIRST_LISTING = 4_000_000_000
RARE_WORD = "эксклюзивный"


def _one_of(words: str, by: str) -> str:
    return f"(string_to_array('{words}', ','))[1 + mod({by}, {words.count(',') + 1})]"


_PARTS = "Фильтр масляный,Диск тормозной,Колодки,Амортизатор,Фара левая,Помпа,Ремень ГРМ,Стартер,Радиатор,Рычаг,Свеча"
_CARS = "Volkswagen,Шкода Октавия,Audi,Тойота Камри,Kia Rio,Лада Веста,BMW"
_TITLE = f"""concat_ws(' ', {_one_of(_PARTS, "n")}, {_one_of(_CARS, "n")},
    {_one_of("новый,оригинал,в наличии", "n / 5")}, CASE WHEN mod(n, 100000) = 7 THEN '{RARE_WORD}' END)"""
_SELLER = f"{_one_of('Автомир,Детали,Иван,Склад,Разборка', 'n')} || ' ' || mod(n, 997)"
_CITY = _one_of("Москва,Казань,Санкт-Петербург,Омск", "n")


def use_database(folder: Path) -> None:
    """Set Django up on an embedded database in this folder, whatever the environment names."""
    os.environ.update(DJANGO_SETTINGS_MODULE="avito_parser.settings", DATA_DIR=str(folder), DATABASE_URL="")
    django.setup()
    prepare_database()


@contextmanager
def throwaway_database() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder:
        # When root runs us, PostgreSQL runs as another user.
        Path(folder).chmod(0o711)
        try:
            use_database(Path(folder))
            yield
        finally:
            embedded_postgres().stop()


def new_processes(count: int) -> ProcessPoolExecutor:
    """On the database in use, and with none of this process's memory."""
    return ProcessPoolExecutor(count, get_context("spawn"), use_database, (settings.DATA_DIR,))


def seed(batches: dict[str, tuple[int, int]]) -> None:
    """Each batch is a name with its numbers of articles and listings."""
    tables = [model for app in ("parsing", "validation") for model in apps.get_app_config(app).get_models()]
    # Building an index at the end is several times faster than keeping it up.
    indexes = [(model, index) for model in tables for index in model._meta.indexes]
    with transaction.atomic(), connection.schema_editor() as editor:
        run_sql("SET LOCAL session_replication_role = replica; SET LOCAL maintenance_work_mem = '256MB'")
        _keep_sharing_texts()
        for model, index in indexes:
            editor.remove_index(model, index)
        for name, (articles, listings) in batches.items():
            _seed_batch(name, articles, listings)
        for model, index in indexes:
            editor.add_index(model, index)
    run_sql("VACUUM ANALYZE")


def _keep_sharing_texts() -> None:
    """The replica's role, which spares a bulk load its checks, would switch these triggers off too."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT tgrelid::regclass, tgname FROM pg_trigger WHERE tgname LIKE 'pgtrigger_share%'")
        for table, name in cursor.fetchall():
            cursor.execute(f"ALTER TABLE {table} ENABLE ALWAYS TRIGGER {name}")


def _seed_batch(name: str, articles: int, listings: int) -> None:
    batch = apps.get_model("articles.Batch").objects.create(name=name).pk
    before = apps.get_model("articles.Article").objects.count()
    start = apps.get_model("parsing.Listing").objects.count()
    number = "'5Q0' || lpad(n::text, 6, '0')"
    insert(
        "articles.Article",
        f"generate_series(1, {articles}) n",
        id=f"{before} + n",
        batch_id=batch,
        number=number,
        normalized=number,
        brand=_one_of(_CARS, "n"),
        name=_one_of(_PARTS, "n"),
        cost="500 + mod(n, 3000)",
        own_price="900 + mod(n * 31, 5000)",
        state="'COMPLETED'",
        ai_checked="true",
    )
    mine = f"articles_article WHERE batch_id = {batch}"
    done = {"outcome": "'completed'", "finished_at": "now() - interval '1 hour'"}
    insert("parsing.CatalogTask", mine, article_id="id", checkpoint=1, **done)

    every = f"generate_series({start + 1}::bigint, {start + listings}) n"
    passes, listing, price = "mod(n, 4) = 0", f"{FIRST_LISTING} + n", "900 + mod(n * 7919, 9000)"
    shown = {"title": _TITLE, "price": price, "seller": _SELLER}
    seen = {"id": "n", "listing_id": listing, "location": _CITY, **shown}
    verdict = {
        "passed": passes,
        "reason": f"CASE WHEN {passes} THEN '' ELSE 'stop word: б/у' END",
        "details": f"""CASE WHEN {passes} THEN '{{}}'::jsonb
            ELSE '{{"rule": "used", "field": "title", "words": "б/у"}}' END""",
    }
    insert("parsing.Listing", every, id=listing, **shown)
    insert("parsing.ObjectTask", f"{every} WHERE {passes}", listing_id=listing, **done)
    insert(
        "parsing.Snapshot",
        f"{every} WHERE {passes}",
        description="repeat('Новая деталь, гарантия и доставка. ', 6)",
        views_total="mod(n, 900)",
        views_per_day="mod(n, 50) / 10.0",
        **seen,
    )
    insert(
        "parsing.Finding",
        every,
        batch_id=batch,
        article_id=f"{before + 1} + (n - {start + 1}) * {articles} / {listings}",
        snippet="'Отправка в день заказа, подбор по VIN.'",
        piece_price=price,
        shows_number="mod(n, 3) > 0",
        confirmed=passes,
        rejected_by=f"CASE WHEN {passes} THEN '' ELSE 'mechanical' END",
        card_id=f"CASE WHEN {passes} THEN n END",
        **seen,
        **verdict,
    )
    insert("validation.ValidationResult", every, finding_id="n", stage="'mechanical'", **verdict)
    passed = "FILTER (WHERE passed)"
    insert(
        "validation.Summary",
        f"parsing_finding WHERE batch_id = {batch} GROUP BY article_id",
        article_id="article_id",
        found="count(*)",
        undecided=0,
        confidence="'high'",
        **dict.fromkeys(("passed", "confirmed", "sellers", "listings_with_views"), f"count(*) {passed}"),
        lowest=f"min(price) {passed}",
        median=f"avg(price) {passed}",
        highest=f"max(price) {passed}",
        previous_median="avg(price)",
        rank="1 + mod(article_id, 5)",
        compared_with="now() - interval '7 days'",
        moves=1,
        offer_ids=f"array_agg(id) {passed}",
        offer_sellers=f"array_agg(mod(id, 4985)) {passed}",
        seller_prices=f"array_agg(price) {passed}",
        changes=f"""jsonb_build_array(jsonb_build_object('kind', 'price', 'id', min(listing_id),
            'old_price', max(price), 'price', min(price) {passed}))""",
        lowest_change="mod(article_id, 41) / 100.0 - 0.2",
        undercut="mod(article_id, 10) = 0",
        views_per_day="mod(article_id, 200) / 10.0",
        cheapest_id=f"min(id) {passed}",
        cheapest_listing=f"min(listing_id) {passed}",
        rejections="jsonb_build_object('used', count(*) FILTER (WHERE NOT passed))",
    )


def seed_shop_prices() -> None:
    """Ten offers for every part number of every batch."""
    apps.get_model("articles.Batch").objects.update(shop_days=7)
    insert("shops.ShopJob", "articles_batch", id="id", batch_id="id", name="name")
    part = {"job_id": "batch_id", "normalized": "normalized", "brand": "brand", "shop": "'stparts'"}
    asked = {"id": "id", "place": "id", "number": "number", "status": "'done'", "finished_at": "now()"}
    insert("shops.ShopQuery", "articles_article", **part, **asked)
    offer = {"query_id": "id", "brand": "brand", "article": "number", "supplier": "'Склад ' || n", "deadline_days": "n"}
    insert("shops.ShopOffer", "articles_article, generate_series(1, 10) n", price="cost + n", quantity=5, **offer)
    best = {"price": "cost + 1", "offered_brand": "brand", "brand_unknown": "false", "days": 1, "listed": "'[]'"}
    insert("shops.ShopPrice", "articles_article", chosen_at="now()", seen_at="now()", **part, **best)
    run_sql("VACUUM ANALYZE")


def insert(label: str, source: str, **columns: Any) -> None:
    """Columns are SQL expressions over the source. Those not named get their defaults."""
    table = apps.get_model(label)._meta
    defaults = {
        field.column: field.get_db_prep_save(field.get_default(), connection)
        for field in table.concrete_fields
        if not (field.column in columns or field.primary_key or field.generated)
        and field.db_default is models.NOT_PROVIDED
    }
    names, values = ", ".join([*columns, *defaults]), ", ".join([*map(str, columns.values()), *["%s"] * len(defaults)])
    run_sql(f"INSERT INTO {table.db_table} ({names}) SELECT {values} FROM {source}", [*defaults.values()])


def run_sql(sql: str, parameters: list[Any] | None = None) -> None:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
