"""The `reprice` command on an Autoload feed with every price approved, at 5,000 ads and at ten times that."""

import io
import resource
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.core.management import call_command

from benchmarks.seed import insert, new_processes, run_sql, throwaway_database

_ADS, _LIMIT_SECONDS, _LIMIT_MEGABYTES, _LIMIT_RATIO = 5000, 15, 300, 13
_AD = """<Ad><Id>{n}</Id><AvitoId>4000{n:06}</AvitoId><Category>Запчасти</Category><OEM>5Q0{n:06}</OEM>
<Brand>VAG</Brand><Title>Фильтр масляный {n}</Title><Condition>Новое</Condition>
<Description><![CDATA[<p>{description}</p>]]></Description><Price>{price}</Price></Ad>
"""


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: int


def feed(count: int, price: int) -> bytes:
    ads = (_AD.format(n=n, description="Новая деталь. " * 8, price=price + n % 900).encode() for n in range(count))
    return b"".join([b"<Ads>", *ads, b"</Ads>"])


def list_and_approve(path: Path, count: int) -> None:
    """Saves the feed, imports it as the list of its file's name, and approves 100 roubles more for each row."""
    path.write_bytes(feed(count, 900))
    batch, _report = import_module("tests.support.rows").upload(path.read_bytes(), into=path.name)
    rows = f"articles_listrow WHERE part_list_id = {batch.part_list_id}"
    same = {name: name for name in ("part_list_id", "part_id", "own_price")}
    insert("pricing.Approval", rows, price="own_price + 100", most_cost="own_price", **same)
    run_sql("ANALYZE")


def cost_of_repricing(path: Path, count: int) -> Cost:
    """For a process of its own, whose peak memory it reads."""
    output = path.with_suffix(".new")
    started, worked = time.perf_counter(), time.process_time()
    call_command("reprice", str(path), "--list", path.name, "--output", str(output), stdout=io.StringIO())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    cost = Cost(time.perf_counter() - started, time.process_time() - worked, peak)
    assert output.read_bytes() == feed(count, 1000)
    return cost


def measure(count: int) -> Cost:
    path = Path(settings.DATA_DIR, f"{count}.xml")
    with new_processes(1) as process:
        process.submit(list_and_approve, path, count).result()
    with new_processes(1) as process:
        cost = process.submit(cost_of_repricing, path, count).result()
    print(f"{count} ads: {cost.seconds:.1f} s ({cost.processor_seconds:.1f} s of processor), {cost.megabytes} MB")
    return cost


def main() -> None:
    with throwaway_database():
        small = measure(_ADS)
        large = measure(10 * _ADS)
    ratio = large.seconds / small.seconds
    print(f"Ten times the ads took {ratio:.1f} times as long.")
    met = large.seconds < _LIMIT_SECONDS and large.megabytes < _LIMIT_MEGABYTES and ratio < _LIMIT_RATIO
    sys.exit(0 if met else "A target was missed.")


if __name__ == "__main__":
    main()
