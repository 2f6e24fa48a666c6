"""The system's programs that the product needs: installed where we may, and otherwise the line to run is shown."""

import os
import platform
import shlex
import shutil
import subprocess
import sys

from django.conf import settings

from avito_parser.common.errors import OperatorError
from avito_parser.parsing.browser.program import find_chromium


def missing_browser_packages() -> list[str]:
    programs = {"chromium": find_chromium(), "xvfb": shutil.which("Xvfb")}
    if settings.CHROMIUM_SANDBOX:
        programs["bubblewrap"] = shutil.which("bwrap")
    return [package for package, found in programs.items() if not found]


def install_line(packages: list[str]) -> str:
    sudo = "" if os.geteuid() == 0 else "sudo "
    # Ubuntu ships Chromium only as a snap, so there Playwright's own build is used.
    from_playwright = "chromium" in packages and not _is_debian()
    from_apt = [name for name in packages if not (from_playwright and name == "chromium")]
    steps = (
        [f"{sudo}apt-get update", f"{sudo}apt-get install -y --no-install-recommends {' '.join(from_apt)}"]
        if from_apt
        else []
    )
    if from_playwright:
        steps.append(f"{shlex.quote(sys.executable)} -m playwright install --with-deps --no-shell chromium")
    return " && ".join(steps)


def install(packages: list[str]) -> None:
    if not packages:
        return
    line = install_line(packages)
    if _may_install():
        sys.stderr.write(f"Installing {', '.join(packages)}…\n")
        environment = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        done = subprocess.run(line, shell=True, stdin=subprocess.DEVNULL, stdout=sys.stderr, env=environment)
        if done.returncode == 0:
            return
    raise OperatorError(f"{', '.join(packages)} must be installed first. Run this, then try again:\n  {line}")


def _is_debian() -> bool:
    try:
        return platform.freedesktop_os_release().get("ID") == "debian"
    except OSError:
        return False


def _may_install() -> bool:
    if not shutil.which("apt-get"):
        return False
    if os.geteuid() == 0:
        return True
    return bool(shutil.which("sudo")) and subprocess.run(["sudo", "-n", "true"], capture_output=True).returncode == 0
