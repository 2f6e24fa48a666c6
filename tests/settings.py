"""The product's settings, on a throwaway data folder and untouched by the operator's own."""

import os
import tempfile
from pathlib import Path

from tests.support.installation import without_operators_settings

_CLEAN = without_operators_settings()
os.environ.clear()
os.environ.update(_CLEAN, DATA_DIR=str(Path(tempfile.gettempdir()) / f"avito-test-{os.getpid()}"))

from avito_parser.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
