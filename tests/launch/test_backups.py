import signal

import pytest
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder

from avito_parser.articles.models import Batch
from avito_parser.common.errors import OperatorError
from avito_parser.fleet.database import execute, fetch_value
from avito_parser.fleet.models import Worker
from avito_parser.launch.backups import backup, database_argument, restore, run_client
from avito_parser.launch.prepare import pending_migrations
from avito_parser.proxies.models import Proxy
from tests.support.installation import wait_for
from tests.support.rows import Hand, add_numbers, measure


def test_round_trip_from_an_outside_database_to_an_embedded_one(attached, market, tmp_path):
    batch, path = measure(market, "A1234567"), tmp_path / "b.dump"
    add_numbers("B7654321")
    assert Hand(market).take()
    before = attached.export(f"--batch={batch.pk}")
    attached.run("backup", path)
    assert path.stat().st_mode & 0o777 == 0o600
    assert "Workers are running" in attached.run("restore", path, "--yes", status=1).stderr
    attached.env["DATABASE_URL"] = ""
    attached.run("restore", path, input="yes\n")
    assert attached.export(f"--batch={batch.pk}") == before
    status = attached.status()
    assert (status["workers"], status["catalog_tasks"]["pending"], status["proxies"]["in_use"]) == ([], 1, 0)


def test_an_older_backup_is_migrated(transactional_db, tmp_path):
    add_numbers("A1234567")
    call_command("migrate", "proxies", "0002", verbosity=0)
    call_command("migrate", "sessions", "zero", verbosity=0)
    backup(tmp_path / "old")
    call_command("migrate", verbosity=0)
    restore(tmp_path / "old")
    assert (pending_migrations(), Batch.objects.count(), list(Proxy.objects.all())) == (0, 1, [])
    assert not Worker.objects.exists()


def test_bad_files_change_nothing(transactional_db, tmp_path):
    backup(tmp_path / "good")
    (tmp_path / "cut").write_bytes((tmp_path / "good").read_bytes()[:-200])
    (tmp_path / "text").write_text("DROP TABLE articles_batch CASCADE;")
    run_client("pg_dump", "-Fc", "-tauth_user", f"-f{tmp_path / 'foreign'}", database_argument(), failure="")
    MigrationRecorder(connection).record_applied("fleet", "9999_future")
    backup(tmp_path / "newer")
    MigrationRecorder(connection).record_unapplied("fleet", "9999_future")
    with connection.cursor() as cursor:
        cursor.execute("CREATE TYPE clash AS ENUM ()")
        backup(tmp_path / "unloadable")
    add_numbers("A1234567")
    for name in ("cut", "text", "foreign", "newer", "unloadable", "missing"):
        with pytest.raises(OperatorError):
            restore(tmp_path / name)
        assert Batch.objects.count() == 1
    with connection.cursor() as cursor:
        cursor.execute("DROP TYPE clash")


def end_halfway(product, ending, *arguments):
    """Send the signal while the command's client program waits for a table."""
    with transaction.atomic():
        execute("LOCK articles_batch")
        command = product.spawn(*arguments)
        wait_for(lambda: fetch_value("SELECT count(*) FROM pg_locks WHERE NOT granted"))
        command.send_signal(ending)
        command.wait(30)
        wait_for(lambda: not product.processes())


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_restore_that_is_ended_leaves_no_file_and_changes_nothing(attached, tmp_path, ending):
    backup(tmp_path / "b.dump")
    add_numbers("A1234567")
    end_halfway(attached, ending, "restore", tmp_path / "b.dump", "--yes")
    files = [path for path in attached.folder.rglob("*") if path.is_file()]
    assert not [path for path in files if b"CREATE TABLE" in path.read_bytes()]
    assert Batch.objects.count() == 1


def test_a_backup_that_is_ended_leaves_no_file(attached, tmp_path):
    end_halfway(attached, signal.SIGTERM, "backup", tmp_path / "b.dump")
    assert not list(tmp_path.iterdir())


def test_the_password_is_not_an_argument(monkeypatch):
    monkeypatch.setitem(connection.settings_dict, "PASSWORD", "hunter2")
    monkeypatch.setitem(connection.settings_dict, "OPTIONS", {"password": "hunter2"})
    assert "hunter2" not in database_argument()
