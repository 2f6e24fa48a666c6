"""Every price of an Autoload feed written anew, at 5,000 ads and at ten times that. No database takes part."""

import io
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import NamedTuple

from django.conf import settings

from avito_parser.articles.importing import PriceList
from avito_parser.common.brands import BrandList
from avito_parser.common.tables.report import ImportReport
from avito_parser.pricing.files import PriceFile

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


def cost_of_rewriting(count: int) -> Cost:
    """For a process of its own, whose peak memory it reads."""
    settings.configure(USE_I18N=False)
    data = feed(count, 900)
    output = io.BytesIO()
    started, worked = time.perf_counter(), time.process_time()
    file = PriceFile(data, PriceList(ImportReport(), BrandList([])))
    file.write(output, {row.place: row.price + 100 for row in file.rows() if row.price})
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    cost = Cost(time.perf_counter() - started, time.process_time() - worked, peak)
    assert output.getvalue() == feed(count, 1000)
    return cost


def main() -> None:
    costs = []
    for count in (_ADS, 10 * _ADS):
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            cost = process.submit(cost_of_rewriting, count).result()
        print(f"{count} ads: {cost.seconds:.1f} s ({cost.processor_seconds:.1f} s of processor), {cost.megabytes} MB")
        costs.append(cost)
    small, large = costs
    ratio = large.seconds / small.seconds
    print(f"Ten times the ads took {ratio:.1f} times as long.")
    met = large.seconds < _LIMIT_SECONDS and large.megabytes < _LIMIT_MEGABYTES and ratio < _LIMIT_RATIO
    sys.exit(0 if met else "A target was missed.")


if __name__ == "__main__":
    main()
