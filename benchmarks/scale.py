"""Import, validation, report and export at 300,000 numbers, beside the same at 30,000."""

# Models can be imported only once the database is chosen.
# ruff: noqa: PLC0415
import argparse
import logging
import re
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

from django.apps import apps
from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from benchmarks.console import signed_in_client
from benchmarks.seed import FIRST_LISTING, Size, insert, new_processes, run_sql, seed, throwaway_database

MOST_TIME_RATIO, MOST_MEMORY_RATIO = 12, 1.25
# An import remembers every number, to name repeats by line.
MOST_IMPORT_MB = 300
# Validating every number would take hours, so one in so many is.
_NUMBERS_PER_VALIDATED, _LISTINGS_OF_EACH = 200, 10
_FORMATS = ["csv", "json", "xlsx"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def import_file(file: Path) -> None:
    from tests.support.rows import upload

    _batch, report = upload(file.read_bytes(), into="imported")
    assert not report.notes


def validate(count: int) -> None:
    from avito_parser.validation.validator import validate_next

    logging.disable(logging.INFO)
    expires_at = timezone.now() + timedelta(hours=1)
    worker = apps.get_model("fleet.Worker").objects.create(kind="validator", host="bench", pid=1, expires_at=expires_at)
    for _ in range(count):
        assert validate_next(worker, None)


def open_report() -> None:
    client, address = signed_in_client(), reverse("report", args=[_finished_batch().pk])
    for query in ("", "?sort=-margin", "?q=5q0+000+02", "?page=999999"):
        assert client.get(address + query).status_code == 200


def export(kind: str) -> None:
    from avito_parser.reports.exports import WRITERS

    with tempfile.TemporaryFile() as file:
        WRITERS[kind](file, _finished_batch())


def _finished_batch() -> Any:
    return apps.get_model("articles.Batch").objects.get(name="finished")


def _write_upload(numbers: int) -> Path:
    path = settings.DATA_DIR / "upload.csv"
    with path.open("w", encoding="utf-8") as file:
        file.write("Артикул;Бренд;Наименование;Цена\n")
        file.writelines(f"1K0{n:06};Volkswagen;Фильтр масляный;{500 + n % 3000}\n" for n in range(1, numbers + 1))
    return path


@transaction.atomic
def _finish_searches(reached: int) -> None:
    """Every imported number then waits for the validator, and those that it will reach have listings."""
    run_sql("SET LOCAL session_replication_role = replica; UPDATE articles_article SET state = 'CATALOG_PARSED'")
    run_sql("UPDATE parsing_search SET ended_at = now(), is_whole = true")
    every, listing = f"generate_series(1, {reached * _LISTINGS_OF_EACH}) n", f"{FIRST_LISTING} + n"
    article = f"1 + mod(n, {reached})"
    used = f"CASE WHEN n <= {3 * reached} THEN ' б/у' ELSE '' END"
    title = f"'Фильтр масляный 1K0' || lpad(({article})::text, 6, '0') || {used}"
    insert("parsing.Listing", every, id=listing)
    insert("parsing.SearchText", every, id="n", listing_id=listing, title=title)
    insert("parsing.Sighting", every, id="n", listing_id=listing, search_id=article, text_id="n", price="900 + n")


def _timed(step: Callable[[], None]) -> Cost:
    started = time.perf_counter()
    step()
    seconds = time.perf_counter() - started
    # Unlike ru_maxrss, this does not begin at the parent's peak.
    return Cost(seconds, int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024)


def _measure(name: str, step: Callable[[], None], warm_up: Callable[[], None] | None = None) -> Cost:
    """`warm_up` loads the rules or the templates, which would outweigh a short step."""
    with new_processes(1) as process:
        if warm_up:
            process.submit(warm_up).result()
        cost = process.submit(_timed, step).result()
    print(f"  {name}: {cost.seconds:.2f} s, {cost.megabytes:.0f} MB", file=sys.stderr)
    return cost


def measure_size(numbers: int, formats: list[str]) -> dict[str, Cost]:
    with throwaway_database():
        costs = {"import": _measure("import", partial(import_file, _write_upload(numbers)))}
        validated = numbers // _NUMBERS_PER_VALIDATED
        _finish_searches(validated + 1)
        seed({"finished": Size(numbers, numbers)})
        costs["validation"] = _measure("validation", partial(validate, validated), partial(validate, 1))
        costs["report"] = _measure("report", open_report, open_report)
        return costs | {kind: _measure(kind, partial(export, kind)) for kind in formats}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--numbers", type=int, default=300_000)
    parser.add_argument("--formats", nargs="*", choices=_FORMATS, default=_FORMATS)
    options = parser.parse_args()
    sizes = [options.numbers // 10, options.numbers]
    # Django is set up once in a process, so each database needs its own.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as process:
        small, large = process.map(measure_size, sizes, [options.formats] * 2)
    print(f"{sizes[1]:,} numbers beside {sizes[0]:,}. The report (four pages) and exports have one listing a number.")
    print(f"One number in {_NUMBERS_PER_VALIDATED} is validated, with {_LISTINGS_OF_EACH} listings.")
    met = True
    for name, cost in large.items():
        base = small[name]
        slower, bigger = cost.seconds / base.seconds, cost.megabytes / base.megabytes
        most = MOST_IMPORT_MB if name == "import" else base.megabytes * MOST_MEMORY_RATIO
        print(
            f"{name}: {cost.seconds:.1f} s beside {base.seconds:.1f}, {slower:.1f} × (target: "
            f"{MOST_TIME_RATIO}); peak {cost.megabytes:.0f} MB beside {base.megabytes:.0f}, {bigger:.2f} × (target: "
            f"{most:.0f} MB)"
        )
        met &= slower <= MOST_TIME_RATIO and cost.megabytes <= most
    sys.exit(0 if met else "A target was missed.")


if __name__ == "__main__":
    main()
