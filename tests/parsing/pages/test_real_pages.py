import gzip
import io
import json
import random
import re

import pytest
from django.core.management import call_command

from avito_parser.parsing.pages.state import read_page


@pytest.fixture
def pages(samples):
    paths = sorted((samples / "avito").glob("*.html.gz"))
    assert paths
    return {path: gzip.decompress(path.read_bytes()).decode() for path in paths}


def assert_inspected_as(path, original):
    output = io.StringIO()
    call_command("inspect_page", str(path), stdout=output)
    read = json.loads(output.getvalue())
    truth = json.loads(original.with_suffix("").with_suffix(".json").read_text())
    assert " ".join(read.get("description", "").split()).startswith(truth.pop("description_starts", ""))
    if "items" in truth:
        read["items"] = [{name: item[name] for name in truth["items"][0]} for item in read.get("items", [])]
    assert {name: read.get(name) for name in truth} == truth, original.name


def test_every_page_is_read_exactly(pages):
    for path in pages:
        assert_inspected_as(path, path)


def test_no_page_has_lost_a_field_and_each_search_has_its_total(pages):
    read = [read_page(html) for html in pages.values()]
    assert {page.lost for page in read} == {()}
    assert [page.total for page in read if page.items] == [1219, 420, 27, 882, 37895, 21217]


@pytest.mark.parametrize("name", ["item-title", "item-price"])
def test_results_are_read_the_same_without_one_marker(pages, name):
    def essentials(html):
        return [(item.title, item.price, item.price_unit, item.price_is_from) for item in read_page(html).items]

    for path, html in pages.items():
        assert essentials(html.replace(f'"{name}"', '"renamed"')) == essentials(html), path.name


def test_new_class_hashes_change_nothing(pages, tmp_path):
    def rehash(classes):
        return re.sub(r"(?<=[-_])\w{5}(?=[ \"])", lambda old: old[0][::-1], classes[0])

    for path, html in pages.items():
        (tmp_path / "page.html").write_text(re.sub(r'class="[^"]*"', rehash, html))
        assert_inspected_as(tmp_path / "page.html", path)


def test_a_cut_page_is_never_empty_or_partial(pages):
    points = random.Random(1)
    for path, html in pages.items():
        whole, end = read_page(html), html.rfind("</html>") + len("</html>")
        tail = [points.randint(end, len(html)) for _ in range(20)] if html[end:].strip() else []
        for point in [*points.sample(range(end), 8), *tail, *([end] if tail else [])]:
            cut = read_page(html[:point])
            if cut.state in ("empty", "catalog", "card"):
                assert (cut.state, len(cut.items), cut.has_next) == (whole.state, len(whole.items), whole.has_next), (
                    path.name,
                    point,
                )


@pytest.mark.parametrize("old", ['data-marker="item"', "data-item-id", "catalog-serp", "data-marker", "extraTitle"])
def test_a_redesigned_page_is_read_exactly_or_is_unknown(pages, old):
    for path, html in pages.items():
        if path.name.startswith(("catalog", "empty")):
            whole, changed = read_page(html), read_page(html.replace(old, "renamed"))
            exact = (changed.state, len(changed.items)) == (whole.state, len(whole.items))
            assert exact or changed.state == "unknown", path.name
