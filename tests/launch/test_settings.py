import os
import re

import pytest

from avito_parser import environment
from avito_parser.common.errors import OperatorError

ROOT = environment.CHECKOUT


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PAGE_INTERVAL", "soon"),
        ("DATABASE_URL", "mysql://user:hunter2@127.0.0.1/x"),
        ("DATABASE_URL", "postgres://user:hunter2@127.0.0.1:9"),
        ("DATABASE_URL", "postgres://user:hunter2@127.0.0.1:9/x"),
        ("DATA_DIR", "/dev/null/data"),
        ("DATA_DIR", "~no-such-user/data"),
        ("POSTGRES_BIN", "/nowhere"),
        ("ENV_FILE", "/nowhere/.env"),
    ],
)
def test_a_bad_setting_is_named(product, name, value):
    message = product.run("status", status=1, **{name: value}).stderr
    assert name in message
    assert "hunter2" not in message


@pytest.mark.parametrize("value", ["nan", "inf", "-1", "1.5", "many"])
def test_a_count_is_a_whole_number(monkeypatch, value):
    monkeypatch.setenv("TOTAL_VALIDATORS", value)
    with pytest.raises(OperatorError, match="TOTAL_VALIDATORS"):
        environment.count("TOTAL_VALIDATORS", 2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_env_file_saved_on_windows_yields_to_the_environment(monkeypatch, tmp_path, encoding):
    path = tmp_path / ".env"
    path.write_bytes("FIRST=a#b\r\nSECOND=file\r\n".encode(encoding))
    monkeypatch.setattr(os, "environ", {"ENV_FILE": str(path), "SECOND": "environment"})
    monkeypatch.setattr(environment.environ.Env, "ENVIRON", os.environ)
    environment.load_env_file()
    assert (environment.text("FIRST"), environment.text("SECOND")) == ("a#b", "environment")


def test_every_setting_is_documented():
    names = set(re.findall(r'env\.\w+\(\s*"([A-Z_]+)"', (ROOT / "avito_parser/settings.py").read_text())) - {"DEMO"}
    for page in (".env.example", "docs/settings.md"):
        assert names <= set(re.findall(r"[A-Z_]+", (ROOT / page).read_text())), page
