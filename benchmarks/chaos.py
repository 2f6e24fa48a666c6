"""A watch whose planner is killed, then a long batch under faults beside a calm run of the same batch."""

import argparse
import sys
import time
from contextlib import closing
from operator import ne

from avito_parser.sandbox.world import Sandbox
from tests.support.chaos import Chaos, calm_export, kill_the_planner, stock
from tests.support.installation import Installation

_WATCHED_PARTS = 14


def check_the_planner() -> bool:
    """Whether its death did no harm."""
    with closing(Sandbox(proxies=2)) as sandbox, closing(Installation(sandbox.settings, quiet=True)) as product:
        numbers = stock(sandbox.market, _WATCHED_PARTS)
        queued, empty_turns = kill_the_planner(product, sandbox, numbers)
        searched = {hit.key[0] for hit in sandbox.site.hits if isinstance(hit.key, tuple)}
    harm = {
        "parts queued twice": sum(count > 1 for count in queued.values()),
        "parts never searched for": len(set(numbers) - searched),
        "turns left empty": empty_turns,
    }
    for name, count in harm.items():
        print(f"a killed planner, {name}: {count}", flush=True)
    return not any(harm.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20, help="each deals 23 faults, of which most hit")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--planner-only", action="store_true", help="leave the long batch out")
    options = parser.parse_args()
    planner_is_sound = check_the_planner()
    if options.planner_only:
        sys.exit(int(not planner_is_sound))
    with closing(Sandbox(proxies=12)) as sandbox:
        numbers = stock(sandbox.market, options.rounds * 16)
        with closing(Installation(sandbox.settings, quiet=True)) as product:
            calm = calm_export(product, sandbox, numbers)
        sandbox.site.delay = 0.2
        with closing(Installation(sandbox.settings, quiet=True)) as product:
            started = time.monotonic()
            after = Chaos(product, sandbox, options.seed, workers=3).run(numbers, options.rounds)
            minutes = (time.monotonic() - started) / 60
    harm = {
        "part numbers that differ from the calm run": sum(map(ne, after.export.pop("articles"), calm.pop("articles"))),
        "other differences in the export": int(after.export != calm),
        "finished pages loaded again": len(after.finished_pages_loaded_again),
        "proxies blocked": after.blocked_proxies,
        "processes and folders left": len(after.processes_left) + len(after.folders_left),
    }
    print(f"{len(numbers)} part numbers, {len(sandbox.site.hits)} page requests, {minutes:.1f} minutes")
    print(f"{after.faults.total()} faults that hit: {dict(after.faults)}")
    for name, count in {**harm, "pages lost in flight and loaded again": after.pages_in_flight_lost}.items():
        print(f"{name}: {count}")
    for key in after.finished_pages_loaded_again:
        print(f"loaded again: {key}")
    sys.exit(int(any(harm.values()) or not planner_is_sound))


if __name__ == "__main__":
    main()
