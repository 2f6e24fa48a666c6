import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from avito_parser.batches.probes import conclude, describe_visits, request_probe
from avito_parser.common.commands import ProductCommand
from avito_parser.common.errors import OperatorError
from avito_parser.common.processes import end, spawn_dependent
from avito_parser.fleet.models import Worker
from avito_parser.launch.children import SELF
from avito_parser.launch.prepare import prepare_browser
from avito_parser.parsing.captcha.handlers import load_handler
from avito_parser.parsing.kept_pages import kept_path
from avito_parser.parsing.models import Probe
from avito_parser.parsing.probing import has_succeeded

_LOOK_SECONDS = 0.3
_STOP_SECONDS = 10
_LONGEST_SILENCE_SECONDS = 300


class Command(ProductCommand):
    help = "Load one search and one card through a proxy, outside any batch, and tell which fields could be read."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("number", metavar="NUMBER", help="a part number that is surely on sale")

    def handle(self, *args: Any, **options: Any) -> None:
        probe = request_probe(options["number"])
        with ExitStack() as stack:
            stack.callback(Probe.objects.filter(pk=probe.pk, finished_at=None).delete)
            worker = None
            # Running workers may hold every proxy, so then one of them takes the probe.
            if not Worker.objects.alive().filter(kind=Worker.Kind.BROWSER).exists():
                load_handler()
                prepare_browser()
                worker = spawn_dependent([*SELF, "run_browser_worker", "--probes-only"])
                stack.callback(end, [worker], _STOP_SECONDS)
            self._follow(probe, lambda: not worker or worker.poll() is None)
        if not has_succeeded(probe):
            raise OperatorError(conclude(probe))
        self.stdout.write(conclude(probe))

    def _follow(self, probe: Probe, has_a_worker: Callable[[], bool]) -> None:
        patience = _LONGEST_SILENCE_SECONDS + settings.CAPTCHA_TIMEOUT.total_seconds()
        shown, deadline = 0, time.monotonic() + patience
        while not probe.finished_at:
            if time.monotonic() > deadline or not has_a_worker():
                raise OperatorError("The probe was not finished: no worker had a proxy free for it. See `status`.")
            time.sleep(_LOOK_SECONDS)
            probe.refresh_from_db()
            for visit in describe_visits(probe)[shown:]:
                self._show(visit)
                shown, deadline = shown + 1, time.monotonic() + patience

    def _show(self, visit: dict[str, Any]) -> None:
        self.stdout.write(f"{visit['what']} {visit['url']} through {visit['proxy']}: {visit['said'] or 'loaded'}")
        for field in visit["fields"]:
            share = f" in {field['read']} of {visit['listings']}" if visit["page"] == "search" else ""
            missing = "MISSING" if field["needed"] else "missing, and not needed"
            self.stdout.write(f"  {field['name']}: {f'read{share}' if field['read'] else missing}")
        for kind in ("html", "png"):
            if visit[kind]:
                self.stdout.write(f"  kept: {kept_path(visit['label'], kind)}")
