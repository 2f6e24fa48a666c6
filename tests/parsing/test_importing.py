import pytest

from avito_parser.common.tables.report import ImportReport
from avito_parser.parsing.importing import read_listing_ids

ID = 4123456789


@pytest.mark.parametrize(
    "text",
    [
        f"{ID}",
        f"№ {ID}",
        f"{ID}.0",
        "4 123 456 789",
        f"avito.ru/{ID}",
        f"https://m.avito.ru/moskva/zapchasti/filtr_712_{ID}?context=a_1#b",
        f"Объявления\nid;Ссылка\n1;https://www.avito.ru/{ID}",
        f"1500;{ID}\n900;{ID}",
    ],
)
def test_an_id_is_read_bare_or_from_its_address(text):
    assert read_listing_ids(text.encode(), ImportReport()) == [ID]


@pytest.mark.parametrize(
    "line", ["4,12346E+09", "12/25/2026", "1234567 7654321", "https://shop.example/123456789", "avito.ru/moskva", "0"]
)
def test_anything_else_is_refused_by_its_line(line):
    report = ImportReport()
    assert read_listing_ids(f"{ID}\n{line}\n{ID}".encode(), report) == [ID]
    assert [(note.line, note.kind) for note in report.notes] == [(2, "refused"), (3, "skipped")]
