"""Each release's data, upgraded once. Every test gets a copy of that database for itself."""

import json
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg
import pytest
from django.contrib.contenttypes.models import ContentType
from django.db import connection

from avito_parser.common.llm import LLM
from avito_parser.launch.backups import database_argument, run_client
from avito_parser.launch.prepare import embedded_postgres
from avito_parser.sandbox.llm import KEY, SandboxLLM
from avito_parser.sandbox.market import Ad, Market
from tests.support.installation import Installation

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("releases/*/facts.json"))
assert RELEASES, "the fixtures are missing"


class Release:
    def __init__(self, folder):
        self.backup = folder / "backup.pgdump"
        self.facts = json.loads((folder / "facts.json").read_text())
        self.batches = self.facts["batches"]
        self.exports = {pk: json.loads((folder / f"batch-{pk}.json").read_text()) for pk in self.batches.values()}
        self.market = Market()
        for number, ads in self.facts["market"].items():
            self.market.add(number, *(Ad(**self.facts["usual_listing"] | fields) for fields in ads))


@contextmanager
def new_database(name, template="template0"):
    server = embedded_postgres().connection_settings()
    with psycopg.connect(host=server["HOST"], user=server["USER"], dbname=server["NAME"], autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield name
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def connected_to(name, blocker):
    def switch(to):
        connection.close()
        connection.settings_dict["NAME"] = to
        ContentType.objects.clear_cache()

    usual = connection.settings_dict["NAME"]
    with blocker.unblock():
        switch(name)
        try:
            yield
        finally:
            switch(usual)


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return Release(request.param)


@pytest.fixture(scope="module")
def database_as_released(release, postgres_server, django_db_blocker):
    with new_database("as_released") as name:
        with connected_to(name, django_db_blocker):
            run_client("pg_restore", "--no-owner", "--exit-on-error", database_argument(), release.backup, failure="")
        yield name


@pytest.fixture(scope="module")
def released_rows(database_as_released, django_db_blocker):
    """Each table's primary key and its values."""
    found = {}
    with connected_to(database_as_released, django_db_blocker), connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            key = connection.introspection.get_primary_key_column(cursor, table)
            cursor.execute(f'SELECT "{key}" FROM "{table}"')
            found[table] = key, set(cursor.fetchall())
    return found


def url_of(database):
    server = embedded_postgres().connection_settings()
    return f"postgres://{server['USER']}@/{database}?host={server['HOST']}"


def run_on(database, *command):
    with closing(Installation({"DATABASE_URL": url_of(database)})) as product:
        product.run(*command)


@pytest.fixture(scope="module")
def database_upgraded(database_as_released):
    with new_database("upgraded", database_as_released) as name:
        run_on(name, "status")
        yield name


@pytest.fixture
def restored(release, own_copy, django_db_blocker):
    """The other way in: the release's backup, restored by today's code into an empty database."""
    with new_database("restored") as name:
        run_on(name, "restore", release.backup, "--yes")
        with connected_to(name, django_db_blocker):
            yield


@pytest.fixture(autouse=True)
def own_copy(database_upgraded, django_db_blocker):
    with new_database("under_test", database_upgraded) as name, connected_to(name, django_db_blocker):
        yield


@pytest.fixture
def model():
    with closing(SandboxLLM()) as running:
        yield running


@pytest.fixture
def llm(model, settings):
    settings.AI_BASE_URL, settings.GEMINI_API_KEY, settings.AI_PROXY = model.url, KEY, ""
    return LLM()
