"""Background jobs by the fixed names that schedules and the queue store, so that their functions are free to move."""

from collections.abc import Callable

from django.utils.module_loading import import_string

_HOMES = {
    "repeat_batch": "avito_parser.batches.repeats.repeat_batch",
    "repeat_shop_search": "avito_parser.shops.search.jobs.repeat",
    "tend_shops": "avito_parser.shops.upkeep.tend_shops",
    "answer_queries": "avito_parser.shops.search.runner.answer_queries",
    "run_next_source": "avito_parser.shops.sources.scheduling.run_next_source",
    "map_categories": "avito_parser.shops.sources.categories.map_categories",
}


def __getattr__(name: str) -> Callable[..., object]:
    if name not in _HOMES:
        raise AttributeError(name)
    return import_string(_HOMES[name])


def path_of(job: Callable[..., object] | str) -> str:
    """What to store for this function, or for one of the names above."""
    if isinstance(job, str):
        return f"{__name__}.{job}"
    path = f"{job.__module__}.{job.__name__}"
    return next((f"{__name__}.{name}" for name, home in _HOMES.items() if home == path), path)
