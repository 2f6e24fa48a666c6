"""The browser's sandbox, seen from outside and from inside."""

import asyncio
import os
import re
import shutil
import subprocess
import tempfile
from contextlib import closing, suppress
from datetime import timedelta
from pathlib import Path

import psutil
import pytest
from playwright.async_api import async_playwright

from avito_parser.common.errors import OperatorError
from avito_parser.common.processes import wait_until_gone
from avito_parser.launch.prepare import prepare_browser
from avito_parser.parsing.browser.confinement import LAUNCHER, launcher_environment
from avito_parser.parsing.browser.display import Display
from avito_parser.parsing.browser.session import Session
from avito_parser.proxies.models import Proxy
from avito_parser.sandbox.markup import document

# Who starts the browser. Inside a user namespace the tests' own files are an ordinary user's, whoever runs them.
STARTERS = {"as we are": [], "an ordinary user": ["unshare", "--user", "--map-user=1000", "--map-group=1000"]}
WITHOUT_NAMESPACES = """#!/bin/sh
exec unshare --user --map-root-user sh -c 'echo 0 > /proc/sys/user/max_user_namespaces && exec "$@"' - {} "$@"
"""


def status(process):
    return dict(re.findall(r"(\w+):\s*(.*)", Path(f"/proc/{process.pid}/status").read_text()))


def renderers():
    found = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error, OSError):
            if "--type=renderer" in " ".join(process.cmdline()):
                browser = next(each for each in process.parents() if "--type=" not in " ".join(each.cmdline()))
                found.append((status(process), status(browser)))
    return found


def test_pages_run_sandboxed_and_an_adverts_frame_has_its_own_process_and_no_images(sandbox, settings):
    settings.PAGE_INTERVAL = settings.PAGE_SETTLE = timedelta(0)
    site = sandbox.site
    other_site = site.url.replace("127.0.0.1", "localhost")
    site.saved_pages["PAGE", 1] = document(f'<iframe src="{other_site}/?q=advert"></iframe>')
    site.saved_pages["ADVERT", 1] = document('<img src="/banner.svg"><script src="/advert.js"></script>')

    async def look(display):
        async with async_playwright() as playwright:
            session = Session(playwright, display, Proxy(scheme="direct"))
            await session.get_ready()
            await session.visit(f"{site.url}/?q=page")
            page = session._tab.page
            await page.wait_for_load_state("load")
            inspector = await page.context.browser.new_browser_cdp_session()
            targets = (await inspector.send("Target.getTargets"))["targetInfos"]
            return [each["url"] for each in targets if each["type"] == "iframe"], renderers()

    with tempfile.TemporaryDirectory() as scratch, closing(Display(Path(scratch))) as display:
        frames_apart, processes = asyncio.run(look(display))

    assert frames_apart == [f"{other_site}/?q=advert"]
    assert "/advert.js" in site.assets
    assert "/banner.svg" not in site.assets
    assert len(processes) >= 2
    for renderer, browser in processes:
        assert "0" not in renderer["Uid"].split() + browser["Uid"].split()
        assert int(renderer["CapEff"], 16) == int(browser["CapEff"], 16) == 0
        assert int(renderer["Seccomp_filters"]) > int(browser["Seccomp_filters"])
        assert len(renderer["NSpid"].split()) > len(browser["NSpid"].split())


@pytest.mark.parametrize("starter", STARTERS)
def test_the_browser_reaches_no_secret_even_one_open_to_all(starter, settings, monkeypatch, tmp_path):
    program = tmp_path / "browser"
    program.write_text('#!/bin/sh\ncat "$@"')
    program.chmod(0o755)
    tmp_path.chmod(0o755)
    # Beside the program, in a folder that the browser is shown.
    settings.DATA_DIR = tmp_path / "data"
    settings.DATA_DIR.mkdir()
    monkeypatch.setenv("ENV_FILE", str(tmp_path / ".env"))
    if STARTERS[starter]:
        monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with tempfile.NamedTemporaryFile() as elsewhere:
        secrets = [tmp_path / ".env", settings.DATA_DIR / "secret_key", Path(elsewhere.name)]
        for path in secrets:
            path.write_text("secret\n")
            path.chmod(0o644)
        (tmp_path / "resource").write_text("resource\n")
        environment = launcher_environment(str(program), {"PATH": os.environ["PATH"]})
        # The shell stands for the worker: it stays, and its environment and files are asked for through /proc.
        worker = ["sh", "-c", f'"$@" /proc/$$/environ /proc/$$/root{elsewhere.name}; true', "-"]
        command = [*STARTERS[starter], *worker, LAUNCHER, tmp_path / "resource", *secrets]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)

    assert done.stdout == "resource\n", done.stderr


def test_what_runs_inside_ends_with_its_launcher():
    environment = launcher_environment("/bin/sh", {"PATH": os.environ["PATH"]})
    with subprocess.Popen([LAUNCHER, "-c", "echo; exec sleep 60"], env=environment, stdout=subprocess.PIPE) as launcher:
        launcher.stdout.readline()
        inside = psutil.Process(launcher.pid).children(recursive=True)
        launcher.kill()

    assert inside
    assert wait_until_gone(inside, patience=20) == []


def test_where_the_system_forbids_it_commands_stop_with_the_remedy_and_the_setting(attached, settings, monkeypatch):
    hampered = attached.folder / "bwrap"
    hampered.write_text(WITHOUT_NAMESPACES.format(shutil.which("bwrap")))
    hampered.chmod(0o755)
    path = f"{attached.folder}:{os.environ['PATH']}"
    remedy = "(?s)user namespaces.*sysctl.*CHROMIUM_SANDBOX=off"

    assert re.search(remedy, attached.run("start", "--no-web", "--no-ai", "--workers=1", status=1, PATH=path).stderr)
    assert re.search(remedy, attached.run("doctor", status=1, PATH=path).stdout)

    monkeypatch.setenv("PATH", path)
    with pytest.raises(OperatorError, match=remedy):
        prepare_browser()
    settings.CHROMIUM_SANDBOX = False
    prepare_browser()
