import time
from typing import Any

from django.core.management import CommandParser
from django.db import close_old_connections

from avito_parser.batches.status import read_status
from avito_parser.common.commands import ProductCommand
from avito_parser.common.json import to_json

_CLEAR_SCREEN = "\033[H\033[J"
_TITLES = {"articles": "Part numbers", "catalog_tasks": "Searches", "object_tasks": "Cards", "proxies": "Proxies"}
_REMARKS = {
    "judging_left": "Left to judge",
    "paused": "Paused",
    "ai_problem": "AI problem",
    "waiting_because": "Waiting",
}


class Command(ProductCommand):
    help = "Show part numbers by state, tasks, proxies, workers, and how many parts are left to judge."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true", help="one line of JSON")
        parser.add_argument("--watch", action="store_true", help="again every two seconds")

    def handle(self, *args: Any, **options: Any) -> None:
        redraw = options["watch"] and not options["json"] and self.stdout.isatty()
        while True:
            status = read_status()
            self.stdout.write(_CLEAR_SCREEN * redraw + (to_json(status) if options["json"] else _as_text(status)))
            if not options["watch"]:
                return
            self.stdout.flush()
            time.sleep(2)
            close_old_connections()


def _as_text(status: dict[str, Any]) -> str:
    lines = {
        title: [f"{name} {count}" for name, count in status[key].items() if count] for key, title in _TITLES.items()
    }
    lines["Workers"] = [f"{worker['kind']} {worker['host']}:{worker['pid']}" for worker in status["workers"]]
    lines |= {title: [str(status[key])] for key, title in _REMARKS.items() if status[key]}
    return "\n".join(f"{title:14}{', '.join(parts) or 'none'}" for title, parts in lines.items())
