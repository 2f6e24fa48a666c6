"""The product's settings, on a throwaway data folder and untouched by the operator's own."""

import os
import re
import tempfile
from pathlib import Path

for name in re.findall(r"^#? ?([A-Z_]+)=", (Path(__file__).parent.parent / ".env.example").read_text(), re.MULTILINE):
    if name not in ("CHROMIUM_PATH", "POSTGRES_BIN"):
        os.environ.pop(name, None)
os.environ["ENV_FILE"] = os.devnull
os.environ["DATA_DIR"] = str(Path(tempfile.gettempdir()) / f"avito-test-{os.getpid()}")
# No test reaches a real service, even one that forgets to name its sandbox.
os.environ["AVITO_BASE_URL"] = os.environ["STPARTS_BASE_URL"] = os.environ["AI_BASE_URL"] = "http://127.0.0.1:9"

from avito_parser.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
