import os
import shutil
import subprocess
import sys
import time
from typing import Any

from django.conf import settings

from avito_parser.common.processes import end, spawn_dependent
from avito_parser.launch.children import SELF
from avito_parser.launch.management.commands import start
from avito_parser.launch.postgres import EmbeddedPostgres
from avito_parser.launch.prepare import prepare_data_folder
from avito_parser.launch.running import running_as, stop_processes
from avito_parser.sandbox.demo import LIST_NAME, demo_sandbox


class Command(start.Command):
    help = "Run everything against a local stand-in for Avito, with made-up data in a folder of its own."

    def handle(self, *args: Any, **options: Any) -> None:
        prepare_data_folder()
        with running_as("demo"), demo_sandbox() as (sandbox, parts):
            self._stop_demo()
            shutil.rmtree(settings.DEMO_DIR, ignore_errors=True)
            environment = {**os.environ, **_OWN_SETTINGS, **sandbox.settings, "DATA_DIR": str(settings.DEMO_DIR)}
            self.tell("This is the demo. Every listing, seller and price in it is made up.")
            try:
                for command, text in (
                    (["import_proxies"], sandbox.proxy_list),
                    (["shell", "--no-imports", "--command", _LAST_WEEK], ""),
                    (["import_articles", f"--list={LIST_NAME}", "--name=Demo, today", "--shop-days=7"], parts),
                ):
                    importing = [*SELF, *command, *(["/dev/stdin"] if text else [])]
                    if status := subprocess.run(
                        importing, input=text.encode(), env=environment, stdout=sys.stderr
                    ).returncode:
                        sys.exit(status)
                self._run_start(options, environment)
            finally:
                self._stop_demo()

    def _run_start(self, options: dict[str, Any], environment: dict[str, str]) -> None:
        flags = [f"--{name.replace('_', '-')}" for name in ("no_ai", "no_web", "until_done") if options[name]]
        workers = 3 if options["workers"] is None else options["workers"]
        child = spawn_dependent(
            [*SELF, "start", f"--workers={workers}", f"--port={options['port']}", *flags], env=environment
        )
        try:
            # A stand-in server's thread may take the Ctrl-C, which would not wake a blocking wait.
            while child.poll() is None:
                time.sleep(0.2)
            sys.exit(child.returncode)
        finally:
            end([child], patience=15)

    def _stop_demo(self) -> None:
        stop_processes(settings.DEMO_DIR)
        EmbeddedPostgres(settings.DEMO_DIR, settings.POSTGRES_BIN).stop()


_LAST_WEEK = "from avito_parser.sandbox.history import measure_last_week; measure_last_week()"
# Whatever the operator has set, the demo touches neither their database nor any outside service.
_OWN_SETTINGS = {
    "DEMO": "on",
    "ENV_FILE": os.devnull,
    "DATABASE_URL": "",
    "AI_VALIDATION": "on",
    "AI_PROXY": "",
    "NOTIFY_URLS": "",
    "HTTPS": "off",
    "CAPTCHA_HANDLER": "operator",
    "AVITO_SEARCH_PATH": "",
    "PAGE_INTERVAL": "0.5",
    "SHOP_INTERVAL": "0.1",
    "PAGE_TIMEOUT": "10",
}
