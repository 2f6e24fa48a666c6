"""1,000 part numbers against a local shop that answers in 200 ms, through 10 proxies, with pacing off."""

import time
from contextlib import closing

from avito_parser.sandbox.world import Sandbox
from tests.support.installation import Installation

NUMBERS, DELAY_SECONDS = 1000, 0.2
_SEARCH = """
import time
from avito_parser.articles.entries import Entry
from avito_parser.shops.models import ShopJob
from avito_parser.shops.search import jobs, runner
job = jobs.submit(ShopJob(name="benchmark"), [Entry(f"SP{i:05}", f"SP{i:05}") for i in range(%d)])
while runner.pending_queries().exists():
    runner.answer_queries("stparts")
print(jobs.progress(job))
"""


def main() -> None:
    with closing(Sandbox(proxies=10)) as sandbox, closing(Installation(sandbox.settings)) as product:
        sandbox.shop.delay = DELAY_SECONDS
        for index in range(NUMBERS):
            for brand in ("Kia", "Febest")[: 2 if index % 4 == 0 else 1]:
                sandbox.shop.add(f"SP{index:05}", brand, *range(100, 140))
        product.upload("import_proxies", [sandbox.proxy_list])
        started = time.monotonic()
        print(product.run("shell", "-v0", "-c", _SEARCH % NUMBERS, timeout=900, SHOP_INTERVAL="0").stdout.strip())
        seconds, one_by_one = time.monotonic() - started, len(sandbox.shop.hits) * DELAY_SECONDS
        print(f"{NUMBERS} numbers, {len(sandbox.shop.hits)} requests: {seconds:.0f} s (target 120 s)")
        print(f"{one_by_one / seconds:.1f} times faster than the shop's delays laid end to end")


if __name__ == "__main__":
    main()
