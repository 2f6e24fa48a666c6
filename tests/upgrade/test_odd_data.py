"""The upgrade to lists: what the last release before them could store but its story did not, and a killed process."""

import json
import pickle
from contextlib import closing
from datetime import datetime

import psycopg
import pytest
from django.contrib.auth.models import Permission, User
from django.contrib.contenttypes.models import ContentType
from django.core.signing import b64_decode
from django.db import connection
from django_q.models import OrmQ, Schedule
from django_q.signing import SignedPackage

from avito_parser.articles.models import Article, Batch, Brand, Part, PartList
from avito_parser.batches.remeasuring import listing_ids
from avito_parser.fleet.models import Worker
from avito_parser.parsing.models import CardRequest, Search
from avito_parser.shops.models import ShopQuery
from avito_parser.validation.models import AIAnswer, ListingDecision, SellerDecision
from tests.support.installation import Installation, wait_for
from tests.support.rows import add_numbers, answers, exported, finish, validate_all
from tests.upgrade.conftest import RELEASES, Release, connected_to, new_database, run_on, url_of
from tests.upgrade.test_upgrade import assert_nothing_is_lost

MIXED, SHARED, PRUNED = "1K0115561", "4F0115561", "7L0115561"
DOUBT = "the search gave only 3 of the 90 listings that it counted"
# Batch 1 is pruned, 2 and 6 are of ids, 4 repeats upload 3, 5 reads its cards, 7 judges 4 again, and 11 is open.
ODDITIES = f"""
    UPDATE articles_article SET search_problem = '{DOUBT}' WHERE number = '{MIXED}' AND batch_id IN (4, 5, 7, 12);
    UPDATE articles_article SET own_price = 870, awaits_validator = true WHERE batch_id = 1;
    UPDATE validation_summary SET rank = 3 WHERE article_id = 1;
    INSERT INTO articles_article (batch_id, number, normalized, brand, name, priority, state, problem, search_problem,
        awaits_validator)
    VALUES (11, '5Q0115564', '5Q0115564', 'Mann', '', 0, 'CATALOG_PARSING', '', '', false);
    UPDATE articles_article SET brand = 'VAG' WHERE number = '5Q0115564' AND brand = '';

    INSERT INTO django_q_schedule (func, args, schedule_type, repeats, minutes, next_run) VALUES
        ('avito_parser.jobs.repeat_batch', '4', 'I', -1, 4320, '2020-01-01Z'),
        ('avito_parser.jobs.repeat_batch', '6', 'I', -1, 4320, '2030-01-01Z');

    INSERT INTO validation_overruling (number, brand, listing_id, passed, author, created_at) VALUES
        ('{SHARED}', 'volkswagen', 5, true, 'anna', '2024-01-01Z'),
        ('{SHARED}', '', 5, false, 'boris', '2024-02-01Z'),
        ('9Z0115561', 'audi', 6, false, 'anna', '2024-01-01Z');
    INSERT INTO validation_seller (name, own, trusted) VALUES
        ('https://www.avito.ru/brands/i4242?src=search', true, false), ('i4242', false, false);
    UPDATE validation_brand SET names = 'Ауди/Audi' WHERE names LIKE 'Audi%';
    DELETE FROM validation_brand WHERE names LIKE 'Skoda%';

    INSERT INTO validation_validationresult (finding_id, stage, passed, reason, details)
    SELECT min(id), 'photo', false, 'ржавчина', '{{"rule": "photo"}}'::jsonb FROM parsing_finding WHERE article_id = 34
    UNION ALL
    SELECT max(id), 'photo', true, '', '{{"rule": "photo", "seen": "missing"}}'
    FROM parsing_finding WHERE article_id = 34;
    UPDATE validation_validationresult SET passed = NULL, reason = 'blocked', details = '{{"rule": "safety_block"}}'
    WHERE stage = 'ai' AND finding_id = (SELECT min(id) FROM parsing_finding WHERE article_id = 37);

    INSERT INTO auth_user (id, username, password, first_name, last_name, email, is_superuser, is_staff, is_active,
        date_joined)
    VALUES (50, 'clerk', '', '', '', '', false, true, true, now());
    INSERT INTO auth_user_user_permissions (user_id, permission_id)
    SELECT 50, id FROM auth_permission WHERE codename IN ('add_overruling', 'add_seller', 'view_finding');
    INSERT INTO django_admin_log (action_time, object_repr, action_flag, change_message, user_id, content_type_id)
    SELECT now(), '', 3, '', 50, id FROM django_content_type WHERE model = 'summary'
"""


@pytest.fixture(scope="module")
def release():
    return Release(next(folder for folder in RELEASES if folder.name == "cb21f91"))


@pytest.fixture(scope="module")
def database_upgraded(database_as_released, django_db_blocker):
    with new_database("upgraded", database_as_released) as name:
        with connected_to(name, django_db_blocker), connection.cursor() as cursor:
            cursor.execute(ODDITIES)
            for batch_id in (9, 6):
                job = {"func": "avito_parser.jobs.repeat_batch", "args": (batch_id,)}
                OrmQ.objects.create(key="jobs", payload=SignedPackage.dumps(job))
        run_on(name, "status")
        yield name


def list_of(batch_id):
    return PartList.objects.get(batches=batch_id)


def test_an_upgrade_that_is_killed_goes_on_at_the_next_start(
    release, released_rows, database_as_released, django_db_blocker
):
    """Whoever reads a table holds up the step that alters it: here the move of the data, and then a later one."""
    with new_database("killed", database_as_released) as name:
        with closing(Installation({"DATABASE_URL": url_of(name)})) as product:
            for table in ("validation_overruling", "articles_importnote"):
                with psycopg.connect(url_of(name)) as reader:
                    reader.execute(f"SELECT FROM {table}")
                    upgrade = product.spawn("status")
                    waiting = f"SELECT FROM pg_locks WHERE NOT granted AND relation = '{table}'::regclass"
                    wait_for(lambda: reader.execute(waiting).rowcount)  # noqa: B023
                    upgrade.kill()
                    assert upgrade.wait() == -9
            product.run("status")
        with connected_to(name, django_db_blocker):
            assert_nothing_is_lost(release, released_rows)


def test_a_familys_repeats_become_one_watch_and_ids_keep_theirs():
    repeats = {(each.func.rpartition(".")[2], int(each.args)): each for each in Schedule.objects.all()}
    assert repeats.keys() == {("repeat_batch", 6)}
    merged = list_of(3).watch
    assert (merged.every_days, merged.starts_at) == (1, datetime.fromisoformat("2020-01-01T00:00Z"))
    assert (merged.parts, merged.reads_all_cards) == (None, True)
    stock = list_of(8)
    assert (stock.watch.query, stock.watch.starts_at) == ("stock_from=10", None)
    assert stock.watch.parts == list(stock.rows.filter(stock__gte=10).order_by("id").values_list("part", flat=True))
    jobs = [pickle.loads(b64_decode(row.payload.partition(":")[0].encode())) for row in OrmQ.objects.order_by("id")]
    assert jobs[-1] == {"func": "avito_parser.jobs.repeat_batch", "args": (6,)}
    assert not any(job["func"].endswith("repeat_list") for job in jobs)


def test_lists_get_names_of_their_own_and_new_rows_get_new_ids():
    names = ["test", "Фильтры", "Склад", "test #10", "test #11"]
    assert list(PartList.objects.order_by("id").values_list("name", flat=True)) == names
    batch = add_numbers(MIXED, "9Z0115569", name="new")
    assert batch.articles.get(number=MIXED).part == list_of(3).rows.get(number=MIXED).part


def test_two_spellings_are_one_part_and_both_rows_stay():
    stock = list_of(8)
    part_of = dict(stock.rows.exclude(number=SHARED).values_list("number", "part"))
    assert part_of["A0001802609"] == part_of["0001802609"]
    in_file = stock.upload.rows.exclude(part=None).order_by("id").values_list("part", flat=True)
    assert list(in_file) == list(stock.rows.order_by("id").values_list("part", flat=True))
    assert stock.upload.notes.exists()
    assert not ShopQuery.objects.filter(part=None).exists()


def test_groups_reach_an_edited_brand_and_bring_back_no_deleted_one():
    assert Brand.objects.get(names="Ауди/Audi").group == "VAG"
    assert not Brand.objects.filter(names__startswith="Skoda").exists()


def test_an_overruling_with_no_brand_holds_for_each_part_that_has_none_of_its_own():
    decisions = ListingDecision.objects.filter(listing_id__in=[5, 6])
    assert set(decisions.values_list("part__number", "part__brand_key", "passed", "author", "created_at__month")) == {
        (SHARED, "vag", True, "anna", 1),
        (SHARED, "mann", False, "boris", 2),
        ("9Z0115561", "vag", False, "anna", 1),
    }
    assert not ListingDecision.objects.exclude(pk__in=decisions).filter(title="").exists()
    assert Part.objects.filter(number=SHARED).count() == 2


def test_listed_sellers_become_decisions():
    standings = {"Обманщик": "block", "Мой склад": "mine", "Разбор надежный": "trust", "i4242": "mine"}
    assert dict(SellerDecision.objects.values_list("name", "standing")) == standings


def test_granted_permissions_hold_and_those_of_deleted_models_go():
    granted = {"validation.add_overruling", "validation.add_seller", "parsing.view_sighting"}
    assert User.objects.get(username="clerk").get_all_permissions() == granted
    names = list(Permission.objects.values_list("content_type__app_label", "codename"))
    assert len(names) == len(set(names))
    assert [each for each in ContentType.objects.all() if not each.model_class()] == []


def test_a_copy_of_a_doubtful_search_keeps_the_doubt_and_does_not_bear_it_out():
    assert answers(Batch(pk=7))[MIXED]["problem"] == DOUBT
    validate_all()
    current = list_of(3).rows.get(number=MIXED).part.answers.get(article=None)
    assert current.search == Article.objects.get(batch=3, number=MIXED).search
    assert DOUBT in current.search_problem.english


def test_a_pruned_batch_keeps_its_rank_and_its_ids():
    assert answers(Batch(pk=1))[PRUNED]["figures"]["rank"] == 3
    validate_all()
    figures = answers(list_of(1))[PRUNED]["figures"]
    assert (figures["lowest"], figures["rank"]) == (800, None)
    assert answers(Batch(pk=1))[PRUNED]["figures"]["rank"] == 3
    assert len(listing_ids(Batch.objects.get(pk=2))) == 2
    assert set(CardRequest.objects.filter(batch=2).values_list("outcome", flat=True)) == {"read"}


def test_twins_share_the_search_that_was_under_way(release):
    twins = Article.objects.filter(number="5Q0115564")
    assert Search.objects.filter(articles__in=twins).distinct().count() == 1
    Worker.objects.expired().dismiss()
    finish(release.market)
    assert list(twins.values_list("answer__found", flat=True)) == [53, 53]


def test_what_the_model_said_and_could_not_say_is_kept():
    looked_at = Article.objects.get(pk=34)
    rejection = AIAnswer.objects.get(kind="photo")
    assert (rejection.part, rejection.passed, rejection.reason) == (looked_at.part, False, "ржавчина")
    assert list(looked_at.unanswered_photos.values()) == ["missing"]
    assert list(Article.objects.get(pk=37).unanswered_texts.values()) == ["blocked"]


def test_whole_prices_are_written_as_they_were(release):
    documents = release.exports[9], exported(Batch(pk=9))
    prices = [[each["piece_price"] for each in document["articles"][0]["listings"]] for document in documents]
    assert json.dumps(prices[0]) == json.dumps(prices[1])
