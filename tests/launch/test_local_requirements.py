import shutil
import subprocess

from avito_parser.environment import CHECKOUT


def test_they_are_installed_with_our_pins_and_again_when_changed(tmp_path):
    shutil.copy(CHECKOUT / "run", tmp_path)
    (tmp_path / ".venv/bin").mkdir(parents=True)
    for name in ("python", "pip"):
        (tmp_path / ".venv/bin" / name).write_text('#!/bin/sh\necho "$@"\n')
        (tmp_path / ".venv/bin" / name).chmod(0o755)
    for name in ("pyproject.toml", "requirements.txt"):
        (tmp_path / name).touch()

    def installed():
        return subprocess.run([tmp_path / "run", "status"], capture_output=True, text=True, check=True).stderr

    assert "local" not in installed()
    for text in ("one", "two"):
        (tmp_path / "requirements-local.txt").write_text(text)
        assert f"requirements.txt --requirement={tmp_path}/requirements-local.txt" in installed()
        assert not installed()
