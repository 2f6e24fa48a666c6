"""Make one release's fixture for the upgrade test, with that release's own code.

    git clone . /tmp/release && git -C /tmp/release checkout COMMIT
    .venv/bin/python tests/upgrade/make_fixture.py /tmp/release

It plays `story.py` inside that checkout, on a throwaway database and the sandbox, and writes `releases/COMMIT/`:

    backup.pgdump   what its `backup` wrote
    batch-N.json    what its `export` wrote for each batch
    facts.json      the market, and what the story did and expects

The test finds the new folder by itself. Never make a folder again to get the test to pass: it stands for data that
operators already have. `story.py` calls the newest release's functions, so bring it up to date for the next one.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent


def make_fixture(checkout):
    def git(*arguments):
        return subprocess.check_output(["git", "-C", checkout, *arguments], text=True).strip()

    def manage(*arguments):
        subprocess.run([sys.executable, checkout / "manage.py", *arguments], cwd=checkout, env=env, check=True)

    if git("status", "--porcelain"):
        sys.exit(f"{checkout} has changes, so it is not a release.")
    folder = HERE / "releases" / git("rev-parse", "HEAD")[:7]
    if folder.exists():
        sys.exit(f"{folder} is already there.")
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory(prefix="avito-") as scratch:
        # When root runs this, PostgreSQL runs as another user and must get through.
        Path(scratch).chmod(0o711)
        env = {name: os.environ[name] for name in ("PATH", "LANG", "POSTGRES_BIN") if name in os.environ}
        env |= {"ENV_FILE": os.devnull, "DATA_DIR": f"{scratch}/data", "PAGE_INTERVAL": "0"}
        env |= dict.fromkeys(["AVITO_BASE_URL", "STPARTS_BASE_URL", "AI_BASE_URL"], "http://127.0.0.1:9")
        play = f"import runpy; runpy.run_path({str(HERE / 'story.py')!r})['play']({str(folder / 'facts.json')!r})"
        try:
            manage("shell", "--verbosity=0", "--command", play)
            manage("backup", folder / "backup.pgdump")
            for batch in json.loads((folder / "facts.json").read_text())["batches"].values():
                manage("export", "--format=json", f"--batch={batch}", f"--output={folder}/batch-{batch}.json")
        finally:
            manage("stop")
    (folder / "backup.pgdump").chmod(0o644)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path, help="a clean checkout of the released commit")
    make_fixture(parser.parse_args().checkout.resolve())
