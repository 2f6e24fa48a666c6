import os
import subprocess
import sys

import pytest

from avito_parser import environment
from avito_parser.common.errors import OperatorError


@pytest.fixture
def load(monkeypatch, tmp_path):
    def load_text(text, encoding="utf-8", **already_set):
        path = tmp_path / ".env"
        path.write_bytes(text.encode(encoding))
        monkeypatch.setattr(os, "environ", {"ENV_FILE": str(path), **already_set})
        environment.load_env_file()
        return {name: value for name, value in os.environ.items() if name != "ENV_FILE"}

    return load_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_a_file_saved_on_windows_yields_to_the_environment(load, encoding):
    loaded = load("FIRST=a#b\r\n# Ключ и бюджет\r\nSECOND=file\r\n", encoding, SECOND="environment")
    assert loaded == {"FIRST": "a#b", "SECOND": "environment"}


@pytest.mark.parametrize(
    "line", ["A = 5", "   A=5", "\tA=5  ", "export A=5", "A=5 # dollars", 'A="5"  # dollars', "A='5'", "A=4\nA=5"]
)
def test_a_line_is_read_as_people_write_it(load, line):
    assert load(f"\n  # a remark\n{line}\nB= # none\n") == {"A": "5", "B": ""}


@pytest.mark.parametrize("secret", ["a$b", "${HOME}", "$HOME", "a#b", "#ab", "it's", 'a"b"', "a=b==", r"a\nb\\", "a b"])
def test_a_password_is_kept_as_written(load, secret):
    assert load(f"KEY={secret}\n", HOME="/home")["KEY"] == secret


def test_quotes_keep_what_looks_like_a_comment(load):
    assert load("A='a #${b}'\nB=\"a #${b}\"") == {"A": "a #${b}", "B": "a #${b}"}


@pytest.mark.parametrize(
    "line",
    [
        "hunter2",
        "KEY: hunter2",
        "=hunter2",
        "postgres://user:hunter2@host/name?sslmode=require",
        "KEY='hunter2",
        "KEY='hunter2\nBUDGET=5\nOTHER=x'",
        "KEY='hunter2's'",
        r'KEY="hunter2\b"',
        "KEY=hunter2\0",
    ],
)
def test_an_unreadable_line_stops_by_its_number_alone(load, line, caplog):
    with pytest.raises(OperatorError, match="Line 4 of") as refusal:
        load(f"A=1\r\n\r\n\r\n{line}\nB=2\n")
    assert "hunter2" not in str(refusal.value) + caplog.text


def test_the_template_and_an_empty_file_are_readable(load):
    assert load((environment.CHECKOUT / ".env.example").read_text()) == {"GEMINI_API_KEY": ""}
    assert load("") == {}


def test_a_value_that_the_locale_cannot_hold_names_its_setting(tmp_path):
    (tmp_path / ".env").write_bytes("ADMIN_PASSWORD=пароль\n".encode())
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "ENV_FILE": str(tmp_path / ".env")}
    command = [sys.executable, "-c", "from avito_parser import environment; environment.load_env_file()"]
    ended = subprocess.run(
        command, env=ascii_only, cwd=environment.CHECKOUT, capture_output=True, text=True, check=False
    )
    assert "OperatorError: ADMIN_PASSWORD in" in ended.stderr
