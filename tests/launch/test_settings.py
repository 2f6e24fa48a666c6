import re
import runpy
from datetime import timedelta

import pytest

from avito_parser import environment
from avito_parser.common.errors import OperatorError
from avito_parser.shops.search.sites import SHOPS

ROOT = environment.CHECKOUT


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PAGE_INTERVAL", "soon"),
        ("DATABASE_URL", "mysql://user:hunter2@127.0.0.1/x"),
        ("DATABASE_URL", "postgres://user:hunter2@127.0.0.1:9"),
        ("DATABASE_URL", "postgres://user:hunter2@127.0.0.1:9/x"),
        ("DATA_DIR", "/dev/null/data"),
        ("DATA_DIR", "~no-such-user/data"),
        ("POSTGRES_BIN", "/nowhere"),
        ("ENV_FILE", "/nowhere/.env"),
    ],
)
def test_a_bad_setting_is_named(product, name, value):
    message = product.run("status", status=1, **{name: value}).stderr
    assert name in message
    assert "hunter2" not in message


@pytest.mark.parametrize("value", ["nan", "inf", "-1", "1.5", "many"])
def test_a_count_is_a_whole_number(monkeypatch, value):
    monkeypatch.setenv("TOTAL_VALIDATORS", value)
    with pytest.raises(OperatorError, match="TOTAL_VALIDATORS"):
        environment.count("TOTAL_VALIDATORS", 2)


@pytest.fixture
def settings_with(monkeypatch):
    def load(**values):
        for name, value in values.items():
            monkeypatch.setenv(name, value)
        return runpy.run_path(str(ROOT / "avito_parser/settings.py"))

    return load


@pytest.mark.parametrize(
    ("value", "seconds"),
    [("90", 90), ("0,5", 0.5), ("0.125", 0.125), ("45s", 45), ("2m", 120), ("1,5 h", 5400), ("2w", 1209600)],
)
def test_a_duration_takes_a_unit(settings_with, value, seconds):
    assert settings_with(PAGE_INTERVAL=value)["PAGE_INTERVAL"] == timedelta(seconds=seconds)


@pytest.mark.parametrize("value", ["d", "-1d", "1y", "1M", "500ms", "1h30m", "nan", "inf", "1e99d", "5 KEY=hunter2"])
def test_a_bad_duration_is_named_and_not_quoted(settings_with, value):
    with pytest.raises(OperatorError, match="CARD_MAX_AGE must be a duration") as refusal:
        settings_with(CARD_MAX_AGE=value)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("name", ["CARD_MAX_AGE", "AI_DAILY_BUDGET", "DISK_WARNING_MB"])
@pytest.mark.parametrize("value", ["604,800", "1.000"])
def test_thousands_or_a_fraction_is_refused(settings_with, name, value):
    with pytest.raises(OperatorError, match=f"{name} is ambiguous"):
        settings_with(**{name: value})


@pytest.mark.parametrize("name", ["KEEP_DETAILS", "OFFER_MAX_AGE", "SHOP_PRICE_MAX_AGE", "EXPORT_MAX_AGE"])
def test_no_data_is_deleted_within_a_day(settings_with, name):
    for value in ("0", "30", "6m", "86399"):
        with pytest.raises(OperatorError, match=f"{name} deletes data"):
            settings_with(**{name: value})
    for value in ("86400", "1d"):
        assert settings_with(**{name: value})[name] == timedelta(days=1)


def test_details_are_kept_for_ever_unless_asked(settings_with):
    assert settings_with(KEEP_DETAILS="")["KEEP_DETAILS"] is None


def test_a_shop_has_a_setting_for_its_address(settings_with, settings):
    settings.SHOP_BASE_URLS = settings_with(STPARTS_BASE_URL="http://127.0.0.1:9/")["SHOP_BASE_URLS"]
    assert settings.SHOP_BASE_URLS.keys() == SHOPS.keys()
    assert SHOPS["stparts"].base_url() == "http://127.0.0.1:9"
    settings.SHOP_BASE_URLS = settings_with(STPARTS_BASE_URL="")["SHOP_BASE_URLS"]
    assert SHOPS["stparts"].base_url() == "https://stparts.ru"
    with pytest.raises(OperatorError, match="STPARTS_BASE_URL must be an address"):
        settings_with(STPARTS_BASE_URL="stparts")


def test_every_setting_is_documented():
    names = set(re.findall(r'env\.\w+\(\s*"([A-Z_]+)"', (ROOT / "avito_parser/settings.py").read_text())) - {"DEMO"}
    for page in (".env.example", "docs/settings.md"):
        assert names <= set(re.findall(r"[A-Z_]+", (ROOT / page).read_text())), page
