"""Finding PostgreSQL's programs on this machine."""

import re
import shutil
import subprocess
from pathlib import Path


def find_programs(preferred: str = "", version: str = "") -> Path | None:
    """The folder of the newest server installed, or of the one that made an existing data folder."""
    on_path = shutil.which("initdb")
    found = [*Path("/usr/lib/postgresql").glob("*/bin"), *([Path(on_path).resolve().parent] if on_path else [])]
    versions = {
        folder: _major(folder) for folder in ([Path(preferred)] if preferred else found) if (folder / "initdb").exists()
    }
    fitting = [folder for folder, major in versions.items() if version in ("", str(major))]
    return max(fitting, key=versions.__getitem__, default=None)


def _major(programs: Path) -> int:
    printed = subprocess.run([programs / "pg_ctl", "--version"], capture_output=True, text=True).stdout
    return int(found[0]) if (found := re.search(r"\d+", printed)) else 0
