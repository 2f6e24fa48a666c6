from datetime import timedelta

import pytest

from avito_parser.proxies.importing import import_proxies


@pytest.fixture
def shop(db, sandbox, settings, tmp_path):
    settings.STPARTS_BASE_URL, settings.SHOP_INTERVAL, settings.DATA_DIR = sandbox.shop.url, timedelta(0), tmp_path
    import_proxies(sandbox.proxy_list.encode())
    return sandbox.shop
