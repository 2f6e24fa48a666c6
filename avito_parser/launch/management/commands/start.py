import os
import secrets
import socket
import sys
from functools import partial
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import CommandParser

from avito_parser.common.commands import ProductCommand, whole_number
from avito_parser.common.llm import require_key
from avito_parser.fleet import ai, database
from avito_parser.fleet.models import Worker
from avito_parser.launch.children import Child
from avito_parser.launch.jobs import has_jobs
from avito_parser.launch.prepare import prepare_browser, prepare_database
from avito_parser.launch.running import running_as
from avito_parser.launch.supervisor import supervise
from avito_parser.launch.web import answers, listen, local_host
from avito_parser.parsing.captcha.handlers import load_handler, unattended_warning
from avito_parser.shops.search.runner import pending_queries
from avito_parser.shops.sources.scheduling import due_sources, queue_due_sources
from avito_parser.validation import ai_state
from avito_parser.validation.current import notice_program


class Command(ProductCommand):
    help = "Run everything: the web server, the browser workers, the validators and the background jobs."
    # It prepares the database itself, once it knows that it will not refuse to run.
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--workers", type=whole_number, metavar="N", help="how many browser workers")
        parser.add_argument(
            "--no-ai", action="store_true", help="judge by the rules alone, until the console switches the AI on"
        )
        parser.add_argument("--no-web", action="store_true", help="run no web server")
        parser.add_argument("--port", type=whole_number, default=settings.WEB_PORT, metavar="P")
        parser.add_argument(
            "--until-done", action="store_true", help="exit 0 when no work is open, 3 when it cannot go on"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        with_ai = settings.AI_VALIDATION and not options["no_ai"]
        workers = settings.TOTAL_BROWSER_WORKERS if options["workers"] is None else options["workers"]
        if workers:
            load_handler()
        prepare_database()
        if with_ai:
            require_key(ai.terms().provider)
        if workers:
            prepare_browser()
        children = [Child(["run_browser_worker"]) for _ in range(workers)]
        children += [Child(["run_validator", "--supervised"]) for _ in range(settings.TOTAL_VALIDATORS)]
        runs_jobs = _needs_jobs(options["no_web"], options["until_done"])
        if runs_jobs:
            # Queued now, or --until-done would find nothing to wait for.
            queue_due_sources()
            # The cluster watches its own processes for hangs.
            children.append(Child(["run_jobs"], lambda: True))
        with running_as("start"):
            if not options["no_web"]:
                self._announce_web(options["port"])
                children.append(Child(["run_web", f"--port={options['port']}"], partial(answers, options["port"])))
            # Only now, so that a start that is refused leaves the running one's switch alone.
            _set_ai_switch(with_ai, options["no_web"])
            if settings.TOTAL_VALIDATORS:
                # Now, or --until-done could end before a validator has noticed an upgrade.
                notice_program()
            uses_ai = with_ai and ai.is_on()
            self.tell(f"Browser workers: {workers}. The AI check is {'on' if uses_ai else 'off'}. Ctrl-C stops.")
            if workers and (warning := unattended_warning()):
                self.tell(f"Warning: {warning}")
            sys.exit(supervise(children, options["until_done"], runs_jobs))

    def _announce_web(self, port: int) -> None:
        listen(port).close()
        # For the links in notices, whichever of our processes sends them.
        settings.WEB_PORT, os.environ["WEB_PORT"] = port, str(port)
        self.tell(f"Dashboard: http://{local_host()}:{port}/")
        if password := create_first_admin():
            self.tell(f"Log in as admin with the password {password}")
            self.tell("It is shown only this once. `changepassword admin` sets another.")


def _set_ai_switch(with_ai: bool, no_web: bool) -> None:
    """Set the switch that all machines share. One that only loads pages does not switch the others off."""
    only_loads_pages = no_web and not settings.TOTAL_VALIDATORS
    if with_ai:
        # This machine's own rows are those of a run that was killed.
        ai_state.switch_on_unless_joining(Worker.objects.alive().exclude(host=socket.gethostname()))
    elif only_loads_pages:
        # For its background jobs.
        os.environ["AI_VALIDATION"] = "off"
    else:
        ai_state.switch_off()


def _needs_jobs(no_web: bool, until_done: bool) -> bool:
    """Background jobs run beside the dashboard, and without it only if shops or sources are waiting."""
    if pending_queries().exists() or due_sources().exists():
        return True
    return not no_web and (not until_done or has_jobs(database.now()))


def create_first_admin() -> str | None:
    """The new admin's password, if there was no admin yet."""
    if User.objects.filter(is_superuser=True).exists() or User.objects.filter(username="admin").exists():
        return None
    password = secrets.token_urlsafe(12)
    User.objects.create_superuser("admin", password=password)
    return password
