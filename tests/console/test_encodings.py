import io

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.urls import reverse

from avito_parser.articles.models import Batch

LIST = "Артикул;Наименование\nOC90;Фара\n"


@pytest.mark.parametrize(
    ("saved", "options"), [("cp1251", []), ("koi8-r", ["--encoding", "KOI8-R"]), ("utf-16", ["--encoding", "utf-16"])]
)
def test_a_command_names_the_encoding(db, tmp_path, capsys, saved, options):
    (file := tmp_path / "list.csv").write_bytes(LIST.encode(saved))
    call_command("import_articles", file, *options)
    assert f"Reading the file as {saved}." in capsys.readouterr().err
    assert Batch.objects.get().articles.get().name == "Фара"


@pytest.mark.parametrize("command", ["import_articles", "import_items", "import_proxies"])
def test_a_bad_name_is_refused(command):
    with pytest.raises(CommandError, match=r"invalid choice: 'base64'.*cp1251"):
        call_command(command, "list.csv", "--encoding", "base64")


def test_a_workbook_ignores_the_choice(db, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["OC90"])
    book.save(file := tmp_path / "list.xlsx")
    call_command("import_articles", file, "--encoding", "cp866", stdout=io.StringIO())
    assert Batch.objects.get().articles.get().number == "OC90"


def test_the_chosen_encoding_lasts_from_the_preview_to_the_batch(admin_client):
    file = SimpleUploadedFile("list.csv", LIST.encode("cp866"))
    preview = admin_client.post(reverse("upload"), {"file": file, "encoding": "cp866"})
    assert "read as cp866" in preview.text
    chosen = {**preview.context["form"].initial, "priority": 0, "cards": "all", "cheapest": 3}
    admin_client.post(reverse("queue"), chosen)
    assert Batch.objects.get().articles.get().name == "Фара"


def test_an_upload_of_proxies_names_the_encoding(admin_client):
    file = SimpleUploadedFile("list.txt", "127.0.0.1:80\n".encode("utf-16"))
    assert "read as utf-16" in admin_client.post(reverse("upload_proxies"), {"file": file}).text
