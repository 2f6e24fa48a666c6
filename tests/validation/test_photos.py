"""Photos: their addresses, their fetching, and the model's look at them."""

import gzip
import json
import re

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from avito_parser.articles.models import Article
from avito_parser.batches.remeasuring import judge_again, measure_again
from avito_parser.parsing import photos
from avito_parser.parsing.models import Listing
from avito_parser.parsing.pages.state import read_page
from avito_parser.proxies.importing import import_proxies
from avito_parser.proxies.models import Proxy
from avito_parser.reports.exports.document import json_pieces
from avito_parser.sandbox import markup
from avito_parser.sandbox.llm import LLMFault
from avito_parser.sandbox.pictures import CATALOGUE, CLEAN, WORN
from avito_parser.sandbox.server import EVERYTHING
from avito_parser.validation.models import AIFault
from tests.support.browsing import browse
from tests.support.rows import finish, measure, verdicts_of

NUMBER = "5Q0615301"


@pytest.fixture
def site(db, sandbox, settings, tmp_path):
    settings.AVITO_BASE_URL, settings.DATA_DIR = sandbox.site.url, tmp_path
    import_proxies(sandbox.proxies[0].line.encode())
    return sandbox


def stock(site, *shown):
    ads = site.market.stock(NUMBER, good=len(shown))
    for place, (ad, photo) in enumerate(zip(ads, shown, strict=True)):
        ad.price, ad.photo = 5000 + 100 * place, photo
    return ads


def looks(site):
    return sum(not isinstance(each["messages"][-1]["content"], str) for each in site.llm.requests)


def test_a_telling_photo_loses_the_lowest_price_and_the_page_shows_why(site, llm, admin_client, live_server):
    worn, *_others = stock(site, WORN, CLEAN, WORN, CLEAN)
    batch = measure(site.market, NUMBER, llm=llm, photo_limit=3)
    (article,) = json.loads("".join(json_pieces(batch)))["articles"]
    assert (article["figures"]["lowest"], article["state"], looks(site)) == (5100, "COMPLETED", 2)
    assert [article["listings"][0][name] for name in ("rejected_by", "photos")] == [
        "photo",
        [f"{site.site.url}/photos/{worn.id}{view}-worn.png" for view in ("", "0")],
    ]
    assert (len(site.site.assets), site.site.photo_sources) == (4, {site.proxies[0].source})

    def walk(page):
        page.goto(reverse("part", args=[part_id]))
        row = page.locator(f"#listing-{worn.id}")
        expect(row).to_contain_text("its photo: ржавчина")
        row.scroll_into_view_if_needed()
        expect(row.locator("img")).to_have_js_property("naturalWidth", 160)

    part_id = Article.objects.get().pk
    browse(live_server.url, admin_client, walk)


@pytest.mark.parametrize(
    ("shown", "options", "lowest", "asked"),
    [
        ((WORN, WORN, WORN, CLEAN), {"photo_limit": 2}, 5200, 2),
        ((WORN, CLEAN, CLEAN), {"photo_limit": 3, "cards_until_sure": True}, 5100, 2),
        ((WORN, CLEAN), {"photo_limit": 3, "card_limit": 0}, 5100, 2),
        ((CATALOGUE, WORN), {"photo_limit": 3}, 5000, 1),
        (("", WORN), {"photo_limit": 3}, 5000, 0),
        ((WORN, CLEAN), {}, 5000, 0),
    ],
)
def test_it_looks_only_at_what_decides_the_answer_and_remembers(site, llm, shown, options, lowest, asked):
    stock(site, *shown)
    first = measure(site.market, NUMBER, llm=llm, **options)
    later = [measure_again(first), judge_again(first, first.articles.all())]
    finish(site.market, llm)
    assert [each.articles.get(state="COMPLETED").answer.lowest for each in (first, *later)] == [lowest] * 3
    assert looks(site) == asked


def test_a_model_that_takes_no_images_is_named(site, llm):
    stock(site, WORN)
    site.llm.script.always(EVERYTHING, LLMFault.NO_IMAGES)
    measure(site.market, NUMBER, llm=llm, photo_limit=3)
    assert "takes no images" in AIFault.objects.get(permanent=True).message.english
    assert Article.objects.get().state == "OBJECT_PARSING"


def test_only_the_sites_images_are_fetched_and_only_through_the_pool(site, monkeypatch):
    address = f"{site.site.url}/photos/1-clean.png"
    assert photos.fetch_photo(f"{site.shop.url}/photos/1-clean.png") is None
    assert photos.fetch_photo(f"{site.site.url}/static/photo-1.svg") is None
    with monkeypatch.context() as patch:
        patch.setattr(photos, "LARGEST_PHOTO", 100)
        assert photos.fetch_photo(address.replace("1-", "2-")) is None
    assert photos.fetch_photo(address).content_type == "image/png"
    Proxy.objects.all().delete()
    assert photos.fetch_photo(address) and photos.fetch_photo(address.replace("1-", "3-")) is None
    assert len(site.site.assets) == 3


def test_the_cache_stays_within_its_cap(site, settings):
    settings.PHOTO_CACHE_MB = 0.01
    assert all(photos.fetch_photo(f"{site.site.url}/photos/{index}-clean.png") for index in range(5))
    assert len(list(photos.photos_folder().iterdir())) == 2


def test_a_cards_json_gives_each_photo_at_a_middling_size(market):
    (ad,) = market.stock(NUMBER, good=1)
    sizes = json.dumps(
        [{f"{side}x480": f"https://00.img.avito.st/{side}" for side in (75, 640, 1280)}, {"640x480": "javascript:1"}]
    )
    body = markup.card_as_json(ad).replace('\\"isActive', json.dumps(f'"imageUrls": {sizes}, ')[1:-1] + '\\"isActive')
    assert read_page(markup.document(body)).card.photos == ("https://00.img.avito.st/640",)


def test_real_pages_give_photos(samples):
    pages = {path.name: read_page(gzip.decompress(path.read_bytes()).decode()) for path in samples.glob("avito/ca*.gz")}
    items = [item for page in pages.values() for item in page.items]
    assert sum(bool(item.photos) for item in items) > 0.75 * len(items)
    assert pages["card_2025_battery.html.gz"].card.photos == ("https://img.avito.st/photo",)


def test_real_searches_give_the_large_copies(samples):
    """The samples have one address for every photo, so each copy is first named by its width."""
    for path in samples.glob("avito/catalog*.gz"):
        html = re.sub(r"/photo (\d+)w", r"/\1 \1w", gzip.decompress(path.read_bytes()).decode())
        names = {photo.rpartition("/")[2] for item in read_page(html).items for photo in item.photos}
        assert names - {"photo"} == {"636"}, path.name


def test_a_searchs_json_replaces_the_thumbnails(market):
    (ad,) = market.stock(NUMBER, good=1)
    ad.photo = CLEAN
    images = [{size: f"https://00.img.avito.st/{size}" for size in ("208x156", "636x476", "864x648")}]
    state = {"data": {"catalog": {"items": [{"id": ad.id, "sortTimeStamp": 0, "images": images}]}}}
    body = f'{markup.search_body([ad], 1)}<script type="mime/invalid" data-mfe-state>{json.dumps(state)}</script>'
    assert read_page(markup.document(body)).items[0].photos == ("https://00.img.avito.st/636x476",)


def test_the_model_sees_the_cards_photos_and_not_the_searchs_thumbnails(site, llm):
    stock(site, CLEAN)
    batch = measure(site.market, NUMBER, llm=llm, photo_limit=1)
    Listing.objects.update(card_photos=[f"{site.site.url}/photos/1-worn.png"])
    again = judge_again(batch, batch.articles.all())
    finish(site.market, llm)
    _text, *images = site.llm.requests[-1]["messages"][-1]["content"]
    assert (len(images), verdicts_of(again)[0].rejected_by) == (1, "photo")
