"""Lists as proxy sellers hand them out."""

import io
import json
from pathlib import Path

import pytest
from django.core.management import call_command

from avito_parser.proxies.models import Proxy

LISTS = Path(__file__).parent / "lists"
EXPECTED = json.loads((LISTS / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_each_sample_is_imported_rightly(name, db):
    call_command("import_proxies", str(LISTS / name), stdout=io.StringIO(), stderr=io.StringIO())
    assert list(Proxy.objects.values(*EXPECTED[name][0])) == EXPECTED[name]
