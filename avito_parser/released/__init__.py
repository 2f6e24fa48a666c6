"""Every released name still imports from its old path. The product itself uses none of these."""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

_ROOT = "avito_parser."
_TO_BATCHES = ("estimates", "notices", "progress", "status")
_TO_REPORTS = (
    "reasons",
    "spread",
    "exports",
    "exports.document",
    "exports.listings_csv",
    "exports.records",
    "exports.workbook",
)
# A released module, and where to look, in order, for a name that it no longer has.
_HOMES: dict[str, tuple[str, ...]] = {
    **{f"console.{name}": (f"batches.{name}",) for name in _TO_BATCHES},
    **{f"console.{name}": (f"reports.{name}",) for name in _TO_REPORTS},
    "common.packed": ("released.plumbing",),
    "common.tables.decoding": ("released.plumbing",),
    "common.tables.distinct": ("common.tables.columns",),
    "console.admin.sources": ("console.admin.shops",),
    "console.api.results": ("console.api.batches",),
    "console.api.submitting": ("console.api.schemas",),
    "console.batches": ("batches.submitting",),
    "console.clearing": ("batches.deleting",),
    "console.confirming": ("common.commands",),
    "console.overview": ("batches.outcomes",),
    "console.remeasuring": ("batches.remeasuring",),
    "console.report": ("reports.rows", "reports.filters"),
    "console.shop_prices": ("reports.rows",),
    "console.views.dashboard": ("console.views.ai",),
    "console.views.downloads": ("console.views.batches",),
    "fleet.database": ("released.plumbing",),
    "launch.checkout": ("launch.prepare",),
    "launch.first_admin": ("launch.management.commands.start",),
    "launch.logs": ("launch.running",),
    "launch.postgres_clients": ("launch.backups",),
    "launch.postgres_programs": ("launch.postgres",),
    "parsing.breaker": ("fleet.pauses", "proxies.health"),
    "parsing.browser.walls": ("parsing.browser.session",),
    "parsing.captcha.events": ("parsing.captcha.relay",),
    "parsing.captcha.replay": ("parsing.captcha.by_hand",),
    "parsing.cards": ("released.callbacks", "crawler.jobs"),
    "parsing.jobs": ("released.callbacks", "crawler.jobs"),
    "parsing.process": ("released.callbacks",),
    "parsing.worker": ("released.callbacks",),
    "shops.http": ("proxies.http", "common.http"),
    "shops.sources.addresses": ("shops.sources.visitor",),
    "shops.sources.download": ("shops.sources.visitor",),
    "validation.conclusion": ("validation.stages",),
    "validation.models.results": ("parsing.models.listings",),
}


def install() -> None:
    sys.meta_path.insert(0, _Finder())


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if not name.startswith(_ROOT) or name.removeprefix(_ROOT) not in _HOMES:
            return None
        # A folder that holds only an old __pycache__ is found too, but with no origin.
        if (spec := PathFinder.find_spec(name, path)) and spec.origin:
            spec.loader = _Loader(name, spec.origin)
            return spec
        return ModuleSpec(name, _Loader(name, ""), is_package=True)


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        homes = _HOMES[self.name.removeprefix(_ROOT)]
        if self.path:
            super().exec_module(module)
        else:
            for home in reversed(homes):
                names = vars(import_module(_ROOT + home))
                vars(module).update({name: value for name, value in names.items() if not name.startswith("_")})
        vars(module)["__getattr__"] = partial(_look_up, self.name, homes)


def _look_up(module: str, homes: Sequence[str], name: str) -> Any:
    for home in () if name.startswith("_") else homes:
        if hasattr(found := import_module(_ROOT + home), name):
            return getattr(found, name)
    raise AttributeError(f"module {module!r} has no attribute {name!r}")
