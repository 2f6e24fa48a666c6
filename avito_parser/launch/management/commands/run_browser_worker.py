from functools import partial
from typing import Any

from django.core.management import CommandParser

from avito_parser.common.commands import ProductCommand
from avito_parser.crawler.process import run_browser_worker
from avito_parser.crawler.worker import BrowserWorker
from avito_parser.launch.prepare import prepare_browser
from avito_parser.launch.running import running_as


class Command(ProductCommand):
    help = "Run one browser worker."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--display", default="", metavar=":N", help="the X display; by default a new Xvfb")
        parser.add_argument("--probes-only", action="store_true", help="take no task of any batch")

    def handle(self, *args: Any, **options: Any) -> None:
        prepare_browser()
        with running_as():
            run_browser_worker(options["display"], partial(BrowserWorker, probes_only=options["probes_only"]))
