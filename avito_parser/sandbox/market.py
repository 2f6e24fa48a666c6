"""Made-up listings, each knowing the verdict that it deserves."""

import random
from dataclasses import dataclass, field, replace
from itertools import count, cycle

from avito_parser.articles.numbers import is_short
from avito_parser.common.part_numbers import normalize_number

# No rule knows this hint, but the stand-in LLM does.
VEILED_SIGN = "Ещё походит"
PARTS = ["Фильтр масляный", "Диск тормозной", "Помпа", "Стойка стабилизатора", "Катушка зажигания", "Термостат", "Фара"]
_SELLERS = ["Северный склад", "Деталь-Экспресс", "Гараж 52", "Мотор и Кузов", "Ось и Втулка", "Пятая передача", "Иван"]
_CITIES = ["Москва", "Казань", "Пермь", "Тверь", "Самара", "Омск"]


@dataclass
class Ad:
    id: int
    title: str
    price: int | None
    seller: str | None = None
    description: str = "Новая оригинальная деталь, в наличии."
    price_unit: str = ""
    city: str = "Москва"
    views: int = 100
    condition: str = "Новое"
    removed: bool = False
    # The stage that should reject it.
    rejected_by: str | None = None
    # Only its card tells these three.
    maker: str = ""
    part_type: str = ""
    availability: str = ""
    # What its photo shows, if it has one: one of the kinds in `pictures`.
    photo: str = ""
    reserved: bool = False


@dataclass
class Market:
    seed: int = 0
    searches: dict[str, list[Ad]] = field(default_factory=dict)
    ads: dict[int, Ad] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._random = random.Random(self.seed)
        self._sellers = cycle(_SELLERS)
        self._ids = count(7_000_000_001, 7)

    def add(self, number: str, *ads: Ad) -> None:
        self.searches.setdefault(normalize_number(number), []).extend(ads)
        self.ads.update({ad.id: ad for ad in ads})

    def search(self, query: str) -> list[Ad]:
        """A short number that follows its brand finds what was added under both, or else under the number."""
        number = query.rpartition(" ")[2]
        by_number = self.searches.get(normalize_number(number), []) if is_short(number) else []
        return self.searches.get(normalize_number(query), by_number)

    def stock(
        self,
        number: str,
        good: int = 0,
        used: int = 0,
        cheap: int = 0,
        veiled: int = 0,
        price: int = 5000,
        name: str = PARTS[0],
    ) -> list[Ad]:
        """Add so many listings of each kind, shuffled. The cheap are rejected only beside two good ones or more."""
        title = f"{name} {number}"
        ads = [self._ad(title, price) for _ in range(good)]
        ads += [self._ad(f"{title} б/у", price // 2, "mechanical", "Снят с машины.") for _ in range(used)]
        ads += [replace(self._ad(title, price // 5, "mechanical"), seller="Даром") for _ in range(cheap)]
        ads += [self._ad(title, price, "ai", f"{VEILED_SIGN}, отдам недорого.") for _ in range(veiled)]
        self._random.shuffle(ads)
        self.add(number, *ads)
        return ads

    def _ad(self, title: str, price: int, rejected_by: str | None = None, description: str = Ad.description) -> Ad:
        pick = self._random
        return Ad(
            next(self._ids),
            title,
            int(round(price * pick.uniform(0.85, 1.15), -1)),
            next(self._sellers),
            description,
            city=pick.choice(_CITIES),
            views=pick.randint(5, 900),
            rejected_by=rejected_by,
        )
