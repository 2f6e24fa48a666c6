"""`./run bench` runs the speed benchmarks in turn; `./run bench NAME [OPTIONS]` runs any one."""

import subprocess
import sys

SPEED = ["browser", "fleet", "queue", "scale"]
OTHERS = [
    "upgrade",
    "console",
    "judging",
    "watch",
    "shops",
    "memory",
    "chaos",
    "verdicts",
    "answers",
    "review",
    "movement",
    "storage",
    "imports",
    "reprice",
    "confinement",
]


def main() -> None:
    asked = sys.argv[1:]
    if asked and asked[0] not in SPEED + OTHERS:
        sys.exit(f"{__doc__}\nThe names: {', '.join(SPEED + OTHERS)}.")
    missed = []
    for name, *options in [asked] if asked else [[name] for name in SPEED]:
        print(f"== {name}", flush=True)
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *options]).returncode:
            missed.append(name)
    sys.exit(f"Missed or failed: {', '.join(missed)}." if missed else 0)


main()
