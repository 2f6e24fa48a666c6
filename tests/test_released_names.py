"""A program written against a release still finds every name, and may call it as it did."""

import pkgutil
from pathlib import Path

import pytest

from avito_parser.articles.models import Batch
from avito_parser.parsing.models import ObjectTask
from avito_parser.sandbox.market import Market
from tests.support.rows import Hand, add_proxies, validate_all
from tests.upgrade.names import parameters

RELEASES = sorted(Path(__file__).parent.glob("upgrade/releases/*/names.txt"))


def takes_the_same_calls(old, new):
    placed = [each.strip("=") for each in old if not each.startswith("*")]
    names, optional = ({each.strip("*=") for each in new if each.endswith(end)} for end in ("", "="))
    return (
        [each.strip("=") for each in new[: len(placed)]] == placed
        and all(each.strip("*=") in (optional if each.endswith("=") else names) for each in old)
        and names - optional <= {each.strip("*=") for each in old}
    )


@pytest.mark.parametrize("listed", RELEASES, ids=lambda path: path.parent.name)
def test_every_released_name_imports_from_its_old_path_with_its_arguments(listed):
    broken = {}
    for path, *old in map(str.split, listed.read_text().splitlines()):
        try:
            if not takes_the_same_calls(old, new := parameters(pkgutil.resolve_name(path))):
                broken[path] = old, new
        except (ImportError, AttributeError) as error:
            broken[path] = error
    assert broken == {}


@pytest.mark.parametrize("new", [["b", "a"], ["a"], ["a", "b"], ["a", "b=", "c"], ["a", "*b="]])
def test_a_changed_signature_is_noticed(new):
    assert not takes_the_same_calls(["a", "b="], new)


def test_the_released_claim_still_calls_the_check_that_it_is_given(db):
    from avito_parser.console.batches import import_articles  # noqa: PLC0415
    from avito_parser.parsing.jobs import claim_job  # noqa: PLC0415

    market, checked = Market(), []
    market.stock("5Q0615301", good=1)
    import_articles(b"5Q0615301", Batch(name="old"))
    add_proxies()
    hand = Hand(market)
    hand.read_all()
    validate_all()

    job = claim_job(hand.worker, checked.extend)
    job.fail("no luck")

    assert [finding.listing_id for finding in checked] == [ObjectTask.objects.get().listing_id]
