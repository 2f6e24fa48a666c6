"""Which lists a file resembles, and what updating each with it would do."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import Count

from avito_parser.articles.earlier_rows import EarlierRows
from avito_parser.articles.entries import Entry
from avito_parser.articles.models import ListRow, Part, PartList
from avito_parser.articles.parts import Catalogue
from avito_parser.common.brands import BrandList
from avito_parser.common.chunks import chunked
from avito_parser.common.part_numbers import number_key

_MOST_OFFERED = 3
_COMPARED = ("brand", "name", "cost", "own_price", "stock", "condition")


class FileRow(NamedTuple):
    """A usable row of the file."""

    entry: Entry
    # The roles for which its sheet has a column.
    roles: frozenset[str]


@dataclass
class Difference:
    """How a file's rows differ from a list's."""

    part_list: PartList
    new: int = 0
    changed: int = 0
    same: int = 0
    gone: int = 0

    @property
    def likeness(self) -> float:
        """The share of the longer of the two that the other has too."""
        shared = self.changed + self.same
        if not shared:
            return 0
        return shared / (shared + max(self.new, self.gone))


def differences(rows: Sequence[FileRow], brands: BrandList, also: PartList | None = None) -> list[Difference]:
    """How the file differs from the lists that share the most numbers with it, and from `also`. Likest first."""
    lists = set(_sharing_numbers(rows))
    if also:
        lists.add(also)
    found = [_difference(part_list, rows, brands) for part_list in lists]
    offered = [difference for difference in found if difference.likeness or difference.part_list == also]
    return sorted(offered, key=lambda difference: (difference.likeness, difference.part_list.pk), reverse=True)


def _sharing_numbers(rows: Sequence[FileRow]) -> list[PartList]:
    """The few lists that have the largest share of numbers in common with the file."""
    file_keys = {number_key(row.entry.number) for row in rows}
    shared: Counter[int] = Counter()
    for keys in chunked(file_keys):
        list_rows = ListRow.objects.filter(part__number_key__in=keys)
        for list_id, count in list_rows.values_list("part_list").annotate(Count("id")):
            shared[list_id] += count

    def rank(part_list: Any) -> tuple[float, int]:
        # A long list that merely holds the file's numbers must not crowd out the one that the file is.
        longer = max(part_list.size, len(rows))
        return shared[part_list.pk] / longer, part_list.pk

    lists = PartList.objects.filter(pk__in=shared).annotate(size=Count("rows"))
    ranked = sorted(lists, key=rank, reverse=True)
    return list(ranked[:_MOST_OFFERED])


def _difference(part_list: PartList, rows: Sequence[FileRow], brands: BrandList) -> Difference:
    earlier = EarlierRows(part_list, brands, part_list.condition)
    difference = Difference(part_list)
    met: set[int] = set()
    for part, entry, roles in _with_known_parts(rows, earlier, brands):
        if not part or part.pk not in earlier.rows:
            difference.new += 1
            continue
        if part.pk in met:
            continue
        met.add(part.pk)
        before = earlier.rows[part.pk]
        after = earlier.with_kept_columns(entry, roles, part.pk)
        if all(getattr(after, name) == getattr(before, name) for name in _COMPARED):
            difference.same += 1
        else:
            difference.changed += 1
    difference.gone = len(earlier.rows) - len(met)
    return difference


def _with_known_parts(
    rows: Sequence[FileRow], earlier: EarlierRows, brands: BrandList
) -> Iterator[tuple[Part | None, Entry, frozenset[str]]]:
    """For each row in each of its markets: its stored part if there is one, its entry and its roles."""
    for chunk in chunked(rows):
        numbers = [row.entry.number for row in chunk]
        catalogue = Catalogue(numbers, brands, preferred=earlier.rows)
        for row in chunk:
            for entry in earlier.in_markets(row.entry, row.roles):
                part = catalogue.known(entry.number, entry.brand, entry.market)
                yield part, entry, row.roles
