"""Cards whose JSON keeps its parameters in unusual places."""

import io
import json
from pathlib import Path

import pytest
from django.core.management import call_command

CARDS = Path(__file__).parent / "cards"
EXPECTED = json.loads((CARDS / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_each_sample_is_read_whole(name):
    output = io.StringIO()
    call_command("inspect_page", str(CARDS / name), stdout=output)
    expected = EXPECTED[name] | {"lost": []}
    page = json.loads(output.getvalue())
    assert {field: page[field] for field in expected} == expected
