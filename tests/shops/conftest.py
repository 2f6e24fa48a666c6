from datetime import timedelta

import pytest

from avito_parser.proxies.importing import import_proxies


@pytest.fixture
def shop(db, sandbox, settings, tmp_path):
    settings.SHOP_BASE_URLS = settings.SHOP_BASE_URLS | {"stparts": sandbox.shop.url}
    settings.SHOP_INTERVAL = timedelta(0)
    settings.DATA_DIR = tmp_path
    import_proxies(sandbox.proxy_list.encode())
    return sandbox.shop
