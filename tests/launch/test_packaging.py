import re
import subprocess
import sys
from contextlib import suppress
from urllib.request import ProxyHandler, build_opener

from avito_parser.environment import CHECKOUT
from tests.support.installation import free_port, wait_for


def get(url):
    with suppress(OSError), build_opener(ProxyHandler({})).open(url, timeout=20) as response:
        return response.read()
    return None


def test_the_wheel_serves_its_pages_outside_the_checkout(attached, tmp_path):
    site = tmp_path / "site"
    offline = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--no-compile"]
    subprocess.run([sys.executable, "-m", "pip", "install", *offline, "--target", site, CHECKOUT], check=True)
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {"avito_parser", "bin"}
    for source in CHECKOUT.glob("avito_parser/**/*.*"):
        assert source.suffix == ".pyc" or (site / source.relative_to(CHECKOUT)).exists(), source

    port = free_port()
    address = f"http://127.0.0.1:{port}"
    command = [site / "bin/avito-parser", "run_web", f"--port={port}"]
    with subprocess.Popen(command, cwd=tmp_path, env=attached.env | {"PYTHONPATH": str(site)}) as server:
        try:
            login = wait_for(lambda: get(address), seconds=30).decode()
            assert 'name="password"' in login
            for path in {"/static/console/console.css", *re.findall(r'"(/static/[^"]+)"', login)}:
                assert get(address + path), path
        finally:
            server.terminate()
