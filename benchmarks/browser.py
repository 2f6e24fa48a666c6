"""A worker's whole cost and traffic per page, beside bare Playwright and, if it is installed, avito-library."""

import argparse
import gzip
import json
import os
import re
import sys
from collections.abc import Hashable
from contextlib import closing
from itertools import cycle, pairwise
from pathlib import Path
from statistics import mean, median

from avito_parser.sandbox import ballast, markup
from avito_parser.sandbox.world import Sandbox
from benchmarks.bare import OpenProxy, library_reader, seconds_per_page
from tests.support.installation import Installation, wait_for

MOST_COST, MOST_TRAFFIC = 1.25, 1.2
LEAST_LEAD = {"search": 12, "card": 8}
_WARM_UP = 4
_LIBRARY_PAGES = 6
_ASSET_HOST = re.compile(r'(<(?:script|link)\b[^<>]*?\b(?:src|href)=")(?:https?:)?//([\w.-]+)')


def generated_pages(sandbox: Sandbox, kind: str, count: int) -> dict[Hashable, str]:
    """Made beforehand, so that the server's own work is in neither figure."""
    if kind == "card":
        ads = sandbox.market.stock("CARDS", good=count)
        return {ad.id: ballast.weigh_down(markup.document(markup.card_body(ad)), ballast.CARD_BYTES) for ad in ads}
    bodies = (markup.search_body(sandbox.market.stock(f"B{index:05}", good=49), 1) for index in range(count))
    return {
        (f"B{index:05}", 1): ballast.weigh_down(markup.document(body), ballast.SEARCH_BYTES)
        for index, body in enumerate(bodies)
    }


def saved_pages(sandbox: Sandbox, folder: Path, kind: str, count: int) -> dict[Hashable, str]:
    """Real pages, each posing as a search of one page or as another listing's card.

    The sandbox stands in for the hosts of their scripts and styles, with empty files that may be cached.
    """
    paths = sorted(folder.glob(f"avito/{'catalog' if kind == 'search' else 'card'}_*.json"))
    if not paths:
        sys.exit(f"There is no saved {kind} page in {folder / 'avito'}.")
    samples = [
        (json.loads(p.read_text()), gzip.decompress(p.with_suffix(".html.gz").read_bytes()).decode()) for p in paths
    ]
    pages: dict[Hashable, str] = {}
    for index, (expected, html) in zip(range(count), cycle(samples)):
        html = _ASSET_HOST.sub(rf"\1{sandbox.site.url}/static/\2", html)
        if kind == "search":
            pages[f"B{index:05}", 1] = html.replace("pagination-button/nextPage", "pagination-button/none")
        else:
            pages[7_000_000_000 + index] = html.replace(str(expected["id"]), str(7_000_000_000 + index))
    return pages


def measure_worker(sandbox: Sandbox, kind: str, pages: dict[Hashable, str]) -> tuple[float, float]:
    """Seconds from one request to the next, and bytes through the proxy over the HTML's own."""
    hits, proxy, keys = sandbox.site.hits, sandbox.proxies[0], list(pages)
    hits.clear()
    relayed = {}
    sandbox.site.on_request = lambda key: relayed.setdefault(key, proxy.bytes_received)
    with closing(Installation(sandbox.settings, quiet=True)) as product:
        product.upload("import_proxies", [proxy.line])
        product.upload(*(("import_items", keys) if kind == "card" else ("import_articles", [key[0] for key in keys])))
        product.spawn("run_browser_worker")
        wait_for(lambda: len(hits) >= len(keys), 600)
        timed = hits[_WARM_UP : len(keys)]
        assert [hit.key for hit in timed] == keys[_WARM_UP:], "the worker did not read each page once"
    html_bytes = sum(len(pages[hit.key].encode()) for hit in timed[:-1])
    return (timed[-1].at - timed[0].at) / (len(timed) - 1), (relayed[keys[-1]] - relayed[keys[_WARM_UP]]) / html_bytes


def compare(sandbox: Sandbox, proxy: OpenProxy, kind: str, pages: dict[Hashable, str], rounds: int) -> bool:
    sandbox.site.saved_pages = pages
    urls = [f"{sandbox.site.url}/{key if kind == 'card' else f'search?q={key[0]}'}" for key in pages]
    # In turns, so that a machine whose speed drifts treats both alike.
    bares, runs = [seconds_per_page(proxy, urls[:-1], _WARM_UP)], []
    assert proxy.bytes_received, "the bare browser went around its proxy"
    for _ in range(rounds):
        runs.append(measure_worker(sandbox, kind, pages))
        bares.append(seconds_per_page(proxy, urls[:-1], _WARM_UP))
    ratios = [seconds / mean(around) for (seconds, _), around in zip(runs, pairwise(bares), strict=True)]
    ours, cost, traffic = median(seconds for seconds, _ in runs), median(ratios), max(share for _, share in runs)
    print(
        f"{kind}: {ours:.3f} s a page, bare {median(bares):.3f} s: {cost:.2f} ×, "
        f"from {min(ratios):.2f} to {max(ratios):.2f} (target {MOST_COST})"
    )
    print(f"{kind}: {traffic:.3f} × the HTML through the proxy (target {MOST_TRAFFIC})", flush=True)
    met = cost <= MOST_COST and traffic <= MOST_TRAFFIC
    if reader := library_reader(kind):
        theirs = seconds_per_page(proxy, urls[: _LIBRARY_PAGES + 1], 1, reader)
        print(f"{kind}: avito-library {theirs:.2f} s a page: {theirs / ours:.1f} × ours (target {LEAST_LEAD[kind]})")
        met &= theirs / ours >= LEAST_LEAD[kind]
    return met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=41)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--samples", type=Path, help="a folder of saved pages, to use in place of generated ones")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "avito_parser.settings"
    met = []
    with closing(Sandbox(proxies=1)) as sandbox, closing(OpenProxy(1, sandbox.ports)) as proxy:
        for kind in LEAST_LEAD:
            pages = (
                saved_pages(sandbox, options.samples, kind, options.pages)
                if options.samples
                else generated_pages(sandbox, kind, options.pages)
            )
            met.append(compare(sandbox, proxy, kind, pages, options.rounds))
    sys.exit(0 if all(met) else "A target was missed.")


if __name__ == "__main__":
    main()
