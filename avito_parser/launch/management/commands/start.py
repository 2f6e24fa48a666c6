import sys
from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from avito_parser.common.commands import ProductCommand, whole_number
from avito_parser.common.llm import require_key
from avito_parser.launch.prepare import prepare_browser
from avito_parser.launch.running import running_as
from avito_parser.launch.supervisor import supervise
from avito_parser.launch.web import create_first_admin, listen


class Command(ProductCommand):
    help = "Run everything: the web server, the browser workers and the validators."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--workers", type=whole_number, metavar="N", help="how many browser workers")
        parser.add_argument("--no-ai", action="store_true", help="judge by the rules alone")
        parser.add_argument("--no-web", action="store_true", help="run no web server")
        parser.add_argument("--port", type=whole_number, default=settings.WEB_PORT, metavar="P")
        parser.add_argument(
            "--until-done", action="store_true", help="exit 0 when no work is open, 3 when it cannot go on"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        with_ai = settings.AI_VALIDATION and not options["no_ai"]
        if with_ai:
            require_key()
        workers = settings.TOTAL_BROWSER_WORKERS if options["workers"] is None else options["workers"]
        if workers:
            prepare_browser()
        commands = [["run_browser_worker"]] * workers
        commands += [["run_validator", *([] if with_ai else ["--no-ai"])]] * settings.TOTAL_VALIDATORS
        with running_as("start"):
            if not options["no_web"]:
                self._announce_web(options["port"])
                commands.append(["run_web", "--port", str(options["port"])])
            self.tell(f"Browser workers: {workers}. The AI check is {'on' if with_ai else 'off'}. Ctrl-C stops.")
            sys.exit(supervise(commands, options["until_done"]))

    def _announce_web(self, port: int) -> None:
        listen(port).close()
        self.tell(f"Dashboard: http://{'127.0.0.1' if settings.WEB_HOST == '0.0.0.0' else settings.WEB_HOST}:{port}/")
        if password := create_first_admin():
            self.tell(f"Log in as admin with the password {password}")
            self.tell("It is shown only this once. `changepassword admin` sets another.")
