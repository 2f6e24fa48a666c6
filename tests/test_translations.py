"""The Russian catalogue is complete, and the compiled file that ships is made from it."""

import ast
import gettext
import re
import shutil
from pathlib import Path

import pytest
from django.core.management import call_command

import avito_parser

PACKAGE = Path(avito_parser.__file__).parent
CATALOGUE = Path("locale/ru/LC_MESSAGES/django.po")


def read_po(path: Path) -> dict[str | tuple[str, int], str]:
    """Keyed as the gettext module keys a compiled file, without the header."""
    messages: dict[str | tuple[str, int], str] = {}
    for entry in path.read_text(encoding="utf-8").replace('"\n"', "").split("\n\n")[1:]:
        fields = {name: ast.literal_eval(text) for name, text in re.findall(r'^(msg\S+) (".*")$', entry, re.MULTILINE)}
        key = "\x04".join(fields[name] for name in ("msgctxt", "msgid") if name in fields)
        for name, text in fields.items():
            if name.startswith("msgstr"):
                messages[key if name == "msgstr" else (key, int(name[-2]))] = text
    return messages


def test_every_message_is_translated():
    assert [key for key, text in read_po(PACKAGE / CATALOGUE).items() if not text] == []
    assert "#, fuzzy" not in (PACKAGE / CATALOGUE).read_text(encoding="utf-8")


def test_the_compiled_file_matches_the_catalogue():
    with (PACKAGE / CATALOGUE).with_suffix(".mo").open("rb") as file:
        compiled = vars(gettext.GNUTranslations(file))["_catalog"]
    del compiled[""]
    assert compiled == read_po(PACKAGE / CATALOGUE)


@pytest.mark.skipif(not shutil.which("xgettext"), reason="needs GNU gettext")
def test_the_catalogue_holds_every_text_in_the_code(tmp_path, monkeypatch, settings):
    copy = shutil.copytree(PACKAGE, tmp_path / "package", ignore=shutil.ignore_patterns("__pycache__", "static"))
    settings.LOCALE_PATHS = [copy / "locale"]
    monkeypatch.chdir(copy)
    call_command("makemessages", locale=["ru"], no_obsolete=True, verbosity=0)
    assert read_po(copy / CATALOGUE).keys() - read_po(PACKAGE / CATALOGUE).keys() == set()


def test_no_text_is_translated_inside_an_f_string():
    """Some versions of xgettext do not look there, and the text then stays English."""
    hidden = [
        f"{path.relative_to(PACKAGE)}:{call.lineno}"
        for path in PACKAGE.rglob("*.py")
        for string in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(string, ast.JoinedStr)
        for call in ast.walk(string)
        if isinstance(call, ast.Call) and re.fullmatch(r"_|.*gettext\w*", ast.unparse(call.func))
    ]
    assert hidden == []
