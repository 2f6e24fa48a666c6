"""A price list of 15 columns in each format, at 30,000 rows and at ten times that."""

import sys
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any

from django.db import transaction

from benchmarks.seed import throwaway_database

_ROWS, _LIMIT_SECONDS, _LIMIT_RATIO = 30_000, 10, 13
_HEADINGS = "Код,Артикул,Бренд,Наименование,Закупка,Розница,Остаток,Вес,Ед,Срок,Кратность,Группа,Страна,Год,Ячейка"
_TAGS = "Id,OEM,Brand,Title,Cost,Price,Quantity,Weight,Unit,Days,Pack,Category,Country,Year,Place"


def price_list(count: int, headings: str) -> list[list[Any]]:
    def row(n: int) -> list[Any]:
        part = [f"{n:08}", f"{n % 7}Q{n * 7919 % 10**7}", ("VAG", "Bosch", "Febi")[n % 3], f"Фильтр {n % 900}"]
        return [*part, 500.5 + n % 900, 900 + n % 900, n % 9, 0.5, "шт", 2, 1, "Фильтры", "Китай", 2020, "A1"]

    return [headings.split(","), *map(row, range(count))]


def seconds_to_import(data: bytes, count: int) -> float:
    rows = import_module("tests.support.rows")
    with transaction.atomic():
        started = time.perf_counter()
        _batch, report = rows.upload(data)
        seconds = time.perf_counter() - started
        transaction.set_rollback(True)
    assert report.added == count, report.summary
    return seconds


def main() -> None:
    met = True
    with throwaway_database():
        books, reading = import_module("tests.support.workbooks"), import_module("avito_parser.common.tables.reading")
        formats: dict[str, Callable[[Any], bytes]] = {
            "csv": books.as_csv,
            "zip": lambda rows: books.pack({"list.csv": books.as_csv(rows)}),
            "xlsx": lambda rows: books.as_xlsx(rows, {0: "00000000"}),
            "xls": books.as_xls,
            "ods": books.as_ods,
            "feed": books.as_feed,
        }
        for name in sys.argv[1:] or formats:
            times = []
            for count in (_ROWS, 10 * _ROWS):
                data = formats[name](price_list(count, _TAGS if name == "feed" else _HEADINGS))
                data = books.pack({"list.txt": data}) if len(data) > reading.MAX_FILE_BYTES else data
                times.append(seconds_to_import(data, count))
            print(f"{name}: {times[0]:.1f} s, then {times[1]:.1f} s, {times[1] / times[0]:.1f} times", flush=True)
            met &= times[0] < _LIMIT_SECONDS and times[1] < _LIMIT_RATIO * times[0]
    sys.exit(0 if met else "A target was missed.")


if __name__ == "__main__":
    main()
