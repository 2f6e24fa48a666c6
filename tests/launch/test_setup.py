import re
import subprocess

import pytest

from avito_parser.common.errors import OperatorError
from avito_parser.launch import programs
from avito_parser.launch.postgres import EmbeddedPostgres
from tests.support.installation import free_port, wait_for


def test_first_start_shows_the_password_once_and_stop_ends_everything(product, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    product.env.pop("PYTHONPATH", None)
    flags = ["--no-ai", "--workers=1", f"--port={free_port()}"]
    child = product.spawn("start", *flags)
    wait_for(lambda: any(process.name() == "Xvfb" for process in product.processes()))
    assert re.search(r"with the password \S{16}\n", product.output)
    assert (product.data_dir / "secret_key").stat().st_mode & 0o077 == 0
    product.run("stop")
    assert child.wait(5) == 0
    wait_for(lambda: not product.processes(), seconds=5)
    assert not EmbeddedPostgres(product.data_dir).server()
    again = product.run("start", *flags, "--workers=0", "--until-done", TOTAL_VALIDATORS="0")
    assert "password" not in again.stderr


def test_no_embedded_server_with_database_url(attached):
    attached.status()
    assert not (attached.data_dir / "postgres").exists()


@pytest.mark.parametrize(
    ("system", "expected"),
    [
        ("debian", "--no-install-recommends chromium xvfb bubblewrap"),
        ("ubuntu", "xvfb bubblewrap && .* -m playwright install .*chromium"),
    ],
)
def test_one_line_is_shown_where_we_may_not_install(monkeypatch, system, expected):
    monkeypatch.setattr(programs.platform, "freedesktop_os_release", lambda: {"ID": system})
    monkeypatch.setattr(programs.os, "geteuid", lambda: 1000)
    monkeypatch.setattr(programs.shutil, "which", lambda name: name if name == "apt-get" else None)
    monkeypatch.setattr(programs, "find_chromium", lambda: None)
    monkeypatch.setattr(subprocess, "run", lambda *_args, **_options: pytest.fail("nothing may be run"))
    with pytest.raises(OperatorError, match=f"try again:\n  sudo apt-get update && sudo apt-get .*{expected}$"):
        programs.install(programs.missing_browser_packages())


@pytest.mark.parametrize("command", ["start", "run_validator"])
def test_with_no_key_set_or_stored_it_stops_and_names_the_ways_out(attached, command):
    said = attached.run(command, status=1, GEMINI_API_KEY="").stderr
    assert "GEMINI_API_KEY" in said
    assert "--no-ai" in said
