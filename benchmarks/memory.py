"""The memory of one browser worker's whole process tree over many real-sized pages.

PSS splits shared memory among all its users, so another Chromium on the machine makes the figures too low.
"""

import argparse
import math
import sys
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import NamedTuple

import psutil

from avito_parser.sandbox.world import Sandbox
from tests.support.installation import Installation

LIMIT_MB = 900
LIMIT_GROWTH = 1.1
_CARDS_PER_SEARCH = 9
_PAGES_PER_ROUND = 100
_SAMPLE_SECONDS = 0.5
_STALL_SECONDS = 180
_PROGRESS_PAGES = 50


class Sample(NamedTuple):
    pages: int
    megabytes: float


def tree_megabytes(root: psutil.Process) -> float:
    total = 0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total / 1e6


def measure(pages: int) -> list[Sample]:
    with closing(Sandbox(proxies=1)) as sandbox, closing(Installation(sandbox.settings, quiet=True)) as product:
        sandbox.site.real_sized = True
        product.upload("import_proxies", [sandbox.proxy_list])
        product.spawn("run_validator", "--no-ai")
        worker = psutil.Process(product.spawn("run_browser_worker").pid)
        samples, queued = [], _queue_round(sandbox, product)
        for sample in _watch(worker, sandbox, pages):
            samples.append(sample)
            if queued < pages and queued - sample.pages < _PAGES_PER_ROUND / 2:
                queued += _queue_round(sandbox, product)
        return samples


def _queue_round(sandbox: Sandbox, product: Installation) -> int:
    """Searches are served before cards, so only small uploads give every quarter the same mix."""
    first = len(sandbox.market.searches)
    numbers = [f"MEM{first + index:06}" for index in range(_PAGES_PER_ROUND // (1 + _CARDS_PER_SEARCH))]
    for number in numbers:
        sandbox.market.stock(number, good=_CARDS_PER_SEARCH, used=40)
    upload = product.folder / f"numbers-{first}.txt"
    upload.write_text("\n".join(numbers))
    product.spawn("import_articles", upload)
    return _PAGES_PER_ROUND


def _watch(worker: psutil.Process, sandbox: Sandbox, pages: int) -> Iterator[Sample]:
    done, moved_at, peak = 0, time.monotonic(), 0.0
    while done < pages:
        time.sleep(_SAMPLE_SECONDS)
        before, done = done, min(len(sandbox.site.hits), pages)
        if done > before:
            moved_at = time.monotonic()
        elif time.monotonic() - moved_at > _STALL_SECONDS:
            sys.exit(f"The worker stopped after {done} pages.")
        if done:
            sample = Sample(done, tree_megabytes(worker))
            peak = max(peak, sample.megabytes)
            yield sample
        if done // _PROGRESS_PAGES > before // _PROGRESS_PAGES:
            print(f"{done} pages: up to {peak:.0f} MB", file=sys.stderr, flush=True)
            peak = 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=2000)
    pages = parser.parse_args().pages
    if pages < 40:
        parser.error("--pages must be at least 40")
    samples = measure(pages)
    peaks = [
        max(sample.megabytes for sample in samples if math.ceil(4 * sample.pages / pages) == quarter)
        for quarter in (1, 2, 3, 4)
    ]
    growth = peaks[3] / peaks[1]
    print(f"Summed PSS over {pages} pages")
    print(f"At the start: {samples[0].megabytes:.0f} MB")
    print(f"Peak in each quarter: {', '.join(f'{peak:.0f}' for peak in peaks)} MB")
    print(f"Last quarter ÷ second quarter: {growth:.2f}")
    if max(peaks) >= LIMIT_MB or growth > LIMIT_GROWTH:
        sys.exit(f"Missed the target: under {LIMIT_MB} MB, and a ratio of at most {LIMIT_GROWTH}.")


if __name__ == "__main__":
    main()
