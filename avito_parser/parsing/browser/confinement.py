"""Keeping the whole browser away from the product's secrets.

Chromium's own sandbox holds only the processes that run pages. bubblewrap holds the rest too: they see the system's
programs and no other file or socket, and cannot look into any process outside.
"""

import os
import shlex
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from django.conf import settings

from avito_parser.environment import CHECKOUT

LAUNCHER = Path(__file__).with_name("launch.sh")
# What root becomes. Debian and systemd give this id to no account, so it owns no file and shares no process.
BROWSER_ID = 65530
_AS_BROWSER_USER = ["setpriv", f"--reuid={BROWSER_ID}", f"--regid={BROWSER_ID}", "--clear-groups"]
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", "/sys", "/var/cache/fontconfig", "/tmp/.X11-unix")
# The descriptor on which the launcher opens the display's cookies.
_COOKIES_DESCRIPTOR = "9"
_COOKIES_INSIDE = "/tmp/Xauthority"
# What Chromium's sandbox asks of the kernel.
_MAKE_NAMESPACES = ["--user", "--map-root-user", "--pid", "--net", "--fork", "true"]


def launcher_environment(program: str, environment: Mapping[str, str]) -> dict[str, str]:
    """With this environment, `LAUNCHER` runs the program confined."""
    cookies = Path(environment.get("XAUTHORITY") or Path.home() / ".Xauthority")
    return {
        **environment,
        "CONFINED_COMMAND": shlex.join(_command(Path(program).resolve())),
        "DISPLAY_COOKIES": str(cookies) if os.access(cookies, os.R_OK) else os.devnull,
        "XAUTHORITY": _COOKIES_INSIDE,
        "HOME": "/tmp",
    }


def run_confined(program: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    environment = launcher_environment(program, {"PATH": os.environ.get("PATH", os.defpath)})
    return subprocess.run([LAUNCHER, *arguments], env=environment, capture_output=True, text=True)


def why_no_sandbox() -> str:
    """What stops the sandbox on this system, with the remedy. Empty if nothing does."""
    trial = run_confined(shutil.which("unshare") or "/usr/bin/unshare", *_MAKE_NAMESPACES)
    if trial.returncode == 0:
        return ""
    return (
        f"Chromium cannot run in its sandbox here ({trial.stderr.strip()}). The system must allow user namespaces:\n"
        "  on Ubuntu: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0\n"
        "  on Debian: sudo sysctl kernel.unprivileged_userns_clone=1 user.max_user_namespaces=15000\n"
        "  in Docker: --security-opt seccomp=unconfined --security-opt apparmor=unconfined, and not as root\n"
        "Or set CHROMIUM_SANDBOX=off, to accept that a hostile page may take the passwords, keys and data."
    )


def _command(program: Path) -> list[str]:
    command = ["bwrap", "--die-with-parent", "--chdir", "/", "--dev", "/dev"]
    mounts = _mounts(program)
    # A folder goes before what lies in it.
    for path in sorted(mounts):
        # Made by the mount itself, the way to it could be closed to the browser's user.
        for parent in reversed(path.parents[:-1]):
            command += ["--dir", str(parent)]
        command += [*mounts[path], str(path)]
    command += ["--perms", "0444", "--file", _COOKIES_DESCRIPTOR, _COOKIES_INSIDE]
    if os.geteuid() == 0:
        # A dying bubblewrap may not signal another user's browser, but the end of their namespace ends it.
        command += ["--unshare-pid", "--proc", "/proc", *_AS_BROWSER_USER]
    else:
        # A container may not mount a new one. The user namespace closes other processes' entries.
        command += ["--bind", "/proc", "/proc"]
    return [*command, str(program)]


def _mounts(program: Path) -> dict[Path, list[str]]:
    """All that the browser sees of the machine's files, as bubblewrap's options for each place."""
    shown = [*map(Path, _SYSTEM), Path("/etc/resolv.conf").resolve(), program.parent]
    mounts = {path: ["--ro-bind", str(path)] for path in shown if path.exists()}
    for secret in _secrets():
        if secret.exists() and any(secret.is_relative_to(path) for path in shown):
            mounts[secret] = ["--tmpfs"] if secret.is_dir() else ["--ro-bind", os.devnull]
    # Empty, and gone with the browser. The profile is made in them.
    for folder in ("/tmp", "/dev/shm", os.environ.get("TMPDIR") or "/tmp"):
        mounts[Path(folder)] = ["--perms", "1777", "--tmpfs"]
    return mounts


def _secrets() -> list[Path]:
    """They need covering where an operator keeps them among the system's files, as in /etc or /usr/local."""
    env_file = Path(os.environ.get("ENV_FILE") or (CHECKOUT or Path.cwd()) / ".env")
    return [settings.DATA_DIR, env_file.resolve(), *([CHECKOUT] if CHECKOUT else [])]
