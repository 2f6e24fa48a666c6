import gc
import os
import shutil
import ssl
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
import trustme
from django.conf import settings
from django.db import connection
from django.utils import translation
from hypothesis import settings as hypothesis_settings

from avito_parser.articles.models import Brand
from avito_parser.common.brands import built_in_groups
from avito_parser.launch.prepare import embedded_postgres, prepare_data_folder, start_database
from avito_parser.sandbox.market import Market
from avito_parser.sandbox.world import Sandbox
from avito_parser.validation.models import StopWord
from avito_parser.validation.rules.rulebook import built_in
from tests.support.installation import Installation

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


# A test that asks for one of these starts programs, or waits for them.
_SLOW_FIXTURES = {"sandbox", "live_server", "transactional_db", "release"}


def pytest_addoption(parser):
    parser.addoption(
        "--quick", action="store_true", help="leave out the slow tests and those of the console and the lists"
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes seconds, so --quick leaves it out")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        items[:] = filter(_is_quick, items)


def _is_quick(item):
    is_slow = _SLOW_FIXTURES & set(item.fixturenames) or item.get_closest_marker("slow")
    return not is_slow and item.path.parent.name not in ("console", "lists")


def pytest_collection_finish():
    """The collector would otherwise go through all the loaded modules again and again."""
    gc.freeze()


@pytest.fixture(scope="session")
def postgres_server():
    assert settings.DATA_DIR.name.startswith("avito-test-"), "this folder is about to be deleted"
    prepare_data_folder()
    start_database()
    server = embedded_postgres().connection_settings()
    with psycopg.connect(host=server["HOST"], user=server["USER"], dbname=server["NAME"], autocommit=True) as admin:
        # Nothing here has to outlive a power cut.
        admin.execute("ALTER SYSTEM SET fsync = off")
        admin.execute("ALTER SYSTEM SET full_page_writes = off")
        admin.execute("SELECT pg_reload_conf()")
    yield
    embedded_postgres().stop()
    shutil.rmtree(settings.DATA_DIR)


@pytest.fixture(scope="session")
def django_db_modify_db_settings(postgres_server):
    """pytest-django asks for this before it makes the test database."""


@pytest.fixture(autouse=True)
def in_english():
    """A request leaves its language active in the thread."""
    translation.deactivate()


@pytest.fixture
def samples():
    """The folder of real pages and listings, which are not part of the project."""
    if not os.environ.get("SAMPLES_DIR"):
        pytest.skip("SAMPLES_DIR is not set")
    return Path(os.environ["SAMPLES_DIR"])


@pytest.fixture
def sandbox(request):
    """Over http, unless the test is parametrised with "https"."""
    tls = None
    if getattr(request, "param", "http") == "https":
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    with closing(Sandbox(proxies=8, tls=tls)) as running:
        yield running


@pytest.fixture
def product(sandbox):
    """The product as its operator meets it, with an embedded database of its own."""
    with closing(Installation(sandbox.settings)) as installation:
        yield installation


@pytest.fixture
def attached(sandbox, transactional_db):
    """The same, but on the tests' database, so that a test can prepare and inspect rows."""
    database = connection.settings_dict
    url = f"postgres://{database['USER']}@/{database['NAME']}?host={database['HOST']}"
    with closing(Installation({**sandbox.settings, "DATABASE_URL": url})) as installation:
        yield installation


@pytest.fixture
def market(db):
    # A test with real transactions empties the tables, and so leaves the next one without the built-in rules.
    if not StopWord.objects.exists():
        groups = built_in_groups()
        StopWord.objects.bulk_create(StopWord(text=text, kind=kind) for text, kind in built_in("words"))
        Brand.objects.bulk_create(
            Brand(names=names, kind=kind, group=groups.get(names.split("/")[0], ""))
            for names, kind in built_in("brands")
        )
    return Market()
