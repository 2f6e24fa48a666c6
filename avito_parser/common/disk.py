"""Room on the disk of the data folder, which holds the embedded database."""

import shutil

from django.conf import settings

# PostgreSQL stops altogether if it cannot write its log, so the work stops a little sooner.
_FULL_MB = 64


def free_megabytes() -> int:
    folder = next(path for path in (settings.DATA_DIR, *settings.DATA_DIR.parents) if path.exists())
    return shutil.disk_usage(folder).free >> 20


def is_full() -> bool:
    return free_megabytes() < _FULL_MB
