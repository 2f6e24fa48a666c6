"""A throwaway embedded database, filled by SQL with measured lists of made-up listings."""

import os
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import django
from django.apps import apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.models import Max

from avito_parser.fleet import database
from avito_parser.launch.prepare import embedded_postgres, prepare_database

FIRST_LISTING = 4_000_000_000
KEPT_FOLDER = Path(tempfile.gettempdir(), "avito-parser-bench")
RARE_WORD = "эксклюзивный"


def _one_of(words: str, by: str) -> str:
    return f"(string_to_array('{words}', ','))[1 + mod({by}, {words.count(',') + 1})]"


_PARTS = "Фильтр масляный,Диск тормозной,Колодки,Амортизатор,Фара левая,Помпа,Ремень ГРМ,Стартер,Радиатор,Рычаг,Свеча"
_CARS = "Volkswagen,Шкода Октавия,Audi,Фольксваген Тигуан,Skoda Superb,Seat,Ауди"
_SHOPS = ("Автомир", "Детали", "Иван", "Склад", "Детальки")
_SELLERS = 5000
_NUMBER = "'5Q0' || lpad(({})::text, 6, '0')"
_CITY = _one_of("Москва,Казань,Санкт-Петербург,Омск", "n")


class Size(NamedTuple):
    """A list's. Each measurement finds listings of its own."""

    parts: int
    listings: int
    measurements: int = 1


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


@contextmanager
def large_database(folder: Path, parts: int) -> Iterator[None]:
    """The lists "small" and "large", each measured twice. They are kept in the folder for the next run."""
    folder.mkdir(exist_ok=True)
    use_database(folder / str(parts))
    try:
        if not apps.get_model("articles.PartList").objects.exists():
            seed({"small": Size(30, 500, 2), "large": Size(parts, parts * 50 // 3, 2)})
            seed_shop_prices()
        yield
    finally:
        embedded_postgres().stop()


def new_processes(count: int) -> ProcessPoolExecutor:
    """On the database in use, and with none of this process's memory."""
    return ProcessPoolExecutor(count, get_context("spawn"), use_database, (settings.DATA_DIR,))


def seed(lists: dict[str, Size]) -> None:
    """Lists by name, with their batches and their current answers."""
    from avito_parser.validation.current import notice_edits  # noqa: PLC0415 - needs django.setup()

    # While there is no answer, so that the first decision or export does not take the rules for edited.
    notice_edits()
    tables = [model for app in ("parsing", "validation") for model in apps.get_app_config(app).get_models()]
    # Building an index at the end is several times faster than keeping it up.
    indexes = [(model, index) for model in tables for index in model._meta.indexes]
    with transaction.atomic(), connection.schema_editor() as editor:
        run_sql("SET LOCAL session_replication_role = replica; SET LOCAL maintenance_work_mem = '256MB'")
        for model, index in indexes:
            editor.remove_index(model, index)
        _seed_sellers()
        for name, size in lists.items():
            _seed_list(name, size)
        for model, index in indexes:
            editor.add_index(model, index)
        for statement in connection.ops.sequence_reset_sql(no_style(), apps.get_models()):
            run_sql(statement)
    run_sql("VACUUM ANALYZE")


def seller_name(place: int) -> str:
    return f"{_SHOPS[place % len(_SHOPS)]} {place}"


def _seed_sellers() -> None:
    from avito_parser.parsing.pages.sellers import seller_digest  # noqa: PLC0415 - needs django.setup()
    from avito_parser.validation.stored_rules import seller_mark  # noqa: PLC0415

    names = [seller_name(place) for place in range(_SELLERS)]
    run_sql(
        """CREATE TEMPORARY TABLE sellers ON COMMIT DROP AS
        SELECT * FROM unnest(%s::text[], %s::bigint[], %s::int[]) WITH ORDINALITY AS each(seller, digest, mark, place)
        """,
        [names, [seller_digest(name, "") for name in names], [seller_mark(name) for name in names]],
    )
    insert("parsing.Seller", "sellers", id="digest", name="seller")


def _last_id(label: str) -> int:
    return apps.get_model(label).objects.aggregate(last=Max("id"))["last"] or 0


def _seed_list(name: str, size: Size) -> None:
    part_list = apps.get_model("articles.PartList").objects.create(name=name)
    before = _last_id("articles.Part")
    parts = f"generate_series({before + 1}, {before + size.parts}) n"
    number = _NUMBER.format("n")
    named = {"number": number, "brand": _one_of("Volkswagen,Audi,Skoda", "n"), "name": _one_of(_PARTS, "n")}
    insert("articles.Part", parts, id="n", number_key=number, brand_key="'vag'", **named)
    row = {"part_id": "n", "normalized": number, "cost": "500 + mod(n, 3000)", "own_price": "900 + mod(n * 31, 5000)"}
    insert("articles.ListRow", parts, part_list_id=part_list.pk, **row, **named)
    for weeks_ago in reversed(range(size.measurements)):
        batch = part_list.batches.create(name=name)
        when = f"now() - interval '{weeks_ago} weeks 1 hour'"
        search = f"n + {_last_id('parsing.Search') - before}"
        done = {"outcome": "'completed'", "finished_at": when}
        found = size.listings // size.parts
        asked = {"query": number, "queries": f"ARRAY[{number}]", "numbers": f"ARRAY[{number}]"}
        insert("parsing.Search", parts, id=search, ended_at=when, is_whole="true", found=found, **asked)
        insert("parsing.CatalogTask", parts, search_id=search, batch_id=batch.pk, checkpoint=1, **done)
        _lay_out_listings(size, before, search)
        _seed_listings(when, done)
        insert(
            "articles.Article",
            "(SELECT part n, array_agg(n) FILTER (WHERE passes) cards FROM shown GROUP BY part ORDER BY part) parts",
            batch_id=batch.pk,
            search_id=search,
            state="'COMPLETED'",
            state_changed_at=when,
            ai_checked="false",
            cards="coalesce(cards, '{}')",
            **row,
            **named,
        )
        _seed_answers(batch.pk, when)
        run_sql("DROP TABLE shown")
    answers = apps.get_model("validation.Answer")
    copied = [field.attname for field in answers._meta.fields if field.name not in ("id", "article")]
    database.insert_copies(answers.objects.filter(article__batch=batch), copied)


def _lay_out_listings(size: Size, parts_before: int, search: str) -> None:
    """The table `shown`: one measurement's listings. Of eight, two are confirmed, one is in doubt and five are used."""
    start = _last_id("parsing.Sighting")
    title = f"""concat_ws(' ', {_one_of(_PARTS, "part")}, {_one_of(_CARS, "n")}, {_NUMBER.format("part")},
        CASE WHEN mod(n, 4) = 0 THEN 'новый оригинал' WHEN mod(n, 8) = 1 THEN NULL ELSE 'б/у' END,
        CASE WHEN mod(n, 100000) = 7 THEN '{RARE_WORD}' END)"""
    run_sql(f"""
        CREATE TEMPORARY TABLE shown AS
        SELECT n, part, (SELECT {search} FROM (SELECT part n) parts) search, {FIRST_LISTING} + n listing,
            mod(n, 4) = 0 passes, mod(n, 8) = 1 is_doubtful, 2000 + mod(n * 7919, 3000) price, {title} title,
            seller, digest, mark
        FROM (
            SELECT n, {parts_before + 1} + (n - {start + 1}) * {size.parts} / {size.listings} part
            FROM generate_series({start + 1}::bigint, {start + size.listings}) n
        ) listings JOIN sellers ON place = 1 + mod(n, {_SELLERS - 1}) ORDER BY n;
        ANALYZE shown
    """)


def _seed_listings(when: str, done: dict[str, str]) -> None:
    text = {"id": "n", "listing_id": "listing", "title": "title", "seller": "seller", "location": _CITY}
    seen = {"id": "n", "listing_id": "listing", "text_id": "n", "price": "price", "seen_at": when}
    insert("parsing.Listing", "shown", id="listing", title="title", price="price", seller="seller")
    insert("parsing.SearchText", "shown", snippet="'Отправка в день заказа, подбор по VIN.'", **text)
    insert("parsing.Sighting", "shown", search_id="search", **seen)
    read = "shown WHERE passes"
    insert("parsing.ObjectTask", read, listing_id="listing", **done)
    insert("parsing.CardText", read, description="repeat('Новая деталь, гарантия и доставка. ', 6)", **text)
    insert("parsing.Snapshot", read, views_total="mod(n, 900)", views_per_day="mod(n, 50) / 10.0", **seen)


def _or_empty(array: str) -> str:
    return f"coalesce({array}, '{{}}')"


def _seed_answers(batch_id: int, when: str) -> None:
    passed = "FILTER (WHERE passes)"
    confirmed = """jsonb_build_object('passed', true, 'confirmed', true, 'card_id', n,
        'details', '{"evidence": "title", "words": "новый оригинал"}'::jsonb)"""
    rejected = """'{"passed": false, "confirmed": false, "rejected_by": "mechanical", "reason": "stop word: б/у",
        "details": {"rule": "used", "field": "title", "words": "б/у"}}'"""
    unconfirmed = """'{"passed": true, "confirmed": false, "details": {"doubt": "no_claim"}}'"""
    verdict = f"""jsonb_build_object('id', listing, 'price', price, 'piece_price', price, 'shows_number', true)
        || CASE WHEN passes THEN {confirmed} WHEN is_doubtful THEN {unconfirmed} ELSE {rejected} END"""
    in_doubt = "FILTER (WHERE is_doubtful)"
    # One listing in six names a number that the list lacks, and three listings name the same one.
    naming = "FILTER (WHERE mod(n, 6) = 0)"
    named = "'7N0' || lpad((n / 18)::text, 6, '0')"
    insert(
        "validation.Answer",
        f"""shown JOIN articles_article article ON part_id = part AND batch_id = {batch_id}
            GROUP BY article.id ORDER BY article.id""",
        article_id="article.id",
        part_id="part_id",
        search_id="search_id",
        measured_at=when,
        ai_checked="false",
        verdicts=f"jsonb_agg({verdict} ORDER BY n)",
        outcome="'COMPLETED'",
        found="count(*)",
        confidence="'high'",
        **dict.fromkeys(("undecided", "failed_cards", "old_prices"), 0),
        **dict.fromkeys(("passed", "confirmed", "listings_with_views"), f"count(*) {passed}"),
        **dict.fromkeys(("sellers", "new_sellers"), f"count(*) {passed}"),
        **dict.fromkeys(("lowest", "lowest_in_stock", "new_lowest"), f"min(price) {passed}"),
        **dict.fromkeys(("median", "median_in_stock", "new_median"), f"avg(price) {passed}"),
        highest=f"max(price) {passed}",
        **dict.fromkeys(("prices", "stock_prices"), f"array_agg(price ORDER BY price) {passed}"),
        stock_listings=f"array_agg(listing ORDER BY price) {passed}",
        stock_sellers=f"array_agg(digest ORDER BY price) {passed}",
        previous_median="avg(price)",
        compared_with=f"{when} - interval '7 days'",
        moves=1,
        offer_ids=_or_empty(f"array_agg(n) {passed}"),
        offer_sellers=_or_empty(f"array_agg(digest) {passed}"),
        seller_prices=_or_empty(f"array_agg(price) {passed}"),
        seller_marks="array_agg(mark)",
        days_on_market="10 + mod(part_id, 50)",
        gone_per_month="mod(part_id, 30) / 10.0",
        review_listings=_or_empty(f"array_agg(listing ORDER BY price) {in_doubt}"),
        review_prices=_or_empty(f"array_agg(price ORDER BY price) {in_doubt}"),
        review_stakes=_or_empty(f"array_agg(5000 - price ORDER BY price) {in_doubt}"),
        named_numbers=_or_empty(f"array_agg({named} || ' ' || {named} ORDER BY n) {naming}"),
        named_by_listings=_or_empty(f"array_agg(listing ORDER BY n) {naming}"),
        named_by_sellers=_or_empty(f"array_agg(digest ORDER BY n) {naming}"),
        changes=f"""jsonb_build_array(jsonb_build_object('kind', 'price', 'id', min(listing),
            'old_price', max(price), 'price', min(price) {passed}))""",
        lowest_change="mod(part_id, 41) / 100.0 - 0.2",
        undercut_up_to="max(price)",
        views_per_day="mod(part_id, 200) / 10.0",
        **dict.fromkeys(("cheapest_listing", "new_cheapest_listing"), f"min(listing) {passed}"),
        rejections="jsonb_build_object('used', count(*) FILTER (WHERE NOT (passes OR is_doubtful)))",
    )


def seed_shop_prices() -> None:
    """Ten offers for every part number of every batch."""
    for label in ("articles.PartList", "articles.Batch"):
        apps.get_model(label).objects.update(shop_days=7)
    insert("shops.ShopJob", "articles_batch", id="id", batch_id="id", name="name")
    part = {"job_id": "batch_id", "normalized": "normalized", "brand": "brand", "shop": "'stparts'"}
    asked = {"id": "id", "place": "id", "number": "number", "status": "'done'", "finished_at": "now()"}
    insert("shops.ShopQuery", "articles_article", part_id="part_id", **part, **asked)
    offer = {"query_id": "id", "brand": "brand", "article": "number", "supplier": "'Склад ' || n", "deadline_days": "n"}
    insert("shops.ShopOffer", "articles_article, generate_series(1, 10) n", price="cost + n", quantity=5, **offer)
    best = {"price": "cost + 1", "offered_brand": "brand", "brand_unknown": "false", "days": 1, "listed": "'[]'"}
    terms = {"chosen_at": "now()", "seen_at": "now()", "max_age": "interval '7 days'", "same_brands": "'{}'"}
    insert("shops.ShopPrice", "articles_article", **part, **best, **terms)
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
