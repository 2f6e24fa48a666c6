import os
import stat
import subprocess
from contextlib import closing

import psycopg
import pytest

from avito_parser.common.errors import OperatorError
from avito_parser.common.processes import wait_until_gone
from avito_parser.launch.postgres import EmbeddedPostgres


def ask(postgres, sql):
    found = postgres.connection_settings()
    with closing(psycopg.connect(host=found["HOST"], port=found["PORT"], user=found["USER"], dbname="postgres")) as db:
        return db.execute(sql).fetchone()[0]


def test_runs_closed_in_a_long_private_path_and_survives_a_kill(tmp_path):
    if os.geteuid() == 0 and subprocess.run(["unshare", "--user", "true"]).returncode:
        pytest.skip("root needs user namespaces to run PostgreSQL under a private folder")
    tmp_path.chmod(0o700)
    folder = tmp_path / "it's a папка" / ("x" * 200)
    folder.mkdir(parents=True)
    postgres = EmbeddedPostgres(folder, os.environ.get("POSTGRES_BIN", ""))
    postgres.start()
    try:
        assert ask(postgres, "SHOW listen_addresses") == ""
        assert {stat.S_IMODE(path.stat().st_mode) for path in (postgres.home, postgres.socket_folder)} == {0o700}
        server = postgres.server()
        server.kill()
        wait_until_gone([server], patience=10)
        postgres.start()
        assert ask(postgres, "SELECT 'Ж' ILIKE 'ж'")
    finally:
        postgres.stop()
    assert not postgres.server()
    assert not postgres.socket_folder.exists()


def test_a_path_that_a_shell_would_expand_is_refused(tmp_path):
    with pytest.raises(OperatorError, match="DATA_DIR"):
        EmbeddedPostgres(tmp_path / "$money").start()
