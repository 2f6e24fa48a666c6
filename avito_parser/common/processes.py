import ctypes
import signal
import subprocess
import time
from collections.abc import Sequence
from typing import Any

import psutil

_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl


def end_with_parent(ending: signal.Signals = signal.SIGTERM) -> None:
    """Have the system send this process the signal when the thread that started it ends."""
    _prctl(_PR_SET_PDEATHSIG, ending)


def spawn_dependent(command: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
    """Start a child that gets SIGTERM when the calling thread ends, however it ends, and that Ctrl-C does not reach."""
    return subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=end_with_parent,
        **options,
    )


def end(children: Sequence[subprocess.Popen[bytes]], patience: float) -> None:
    """Ask the children to stop, and kill those that are still there after `patience` seconds."""
    for child in children:
        child.terminate()
    deadline = time.monotonic() + patience
    for child in children:
        try:
            child.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()


def wait_until_gone(processes: Sequence[psutil.Process], patience: float) -> list[psutil.Process]:
    """Those still running after `patience` seconds. One that only waits for its parent to notice counts as gone."""
    deadline = time.monotonic() + patience
    while (running := [process for process in processes if _is_running(process)]) and time.monotonic() < deadline:
        time.sleep(0.05)
    return running


def _is_running(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
