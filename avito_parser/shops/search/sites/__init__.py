"""The shops that are asked. Each module here that defines SHOP is one."""

import importlib
import pkgutil

from avito_parser.shops.search.shop import Shop

_MODULES = [importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
SHOPS: dict[str, Shop] = {module.SHOP.name: module.SHOP for module in _MODULES}
