"""Which lists a file resembles, and what updating each with it would do."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count

from avito_parser.articles.earlier_rows import EarlierRows
from avito_parser.articles.importing import Entry
from avito_parser.articles.models import ListRow, PartList
from avito_parser.articles.parts import Catalogue
from avito_parser.common.brands import BrandList
from avito_parser.common.chunks import chunked
from avito_parser.common.part_numbers import number_key

_MOST_OFFERED = 3
_COMPARED = ("brand", "name", "cost", "own_price", "stock", "condition")


class FileRow(NamedTuple):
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
        return shared and shared / (shared + max(self.new, self.gone))


def differences(rows: Sequence[FileRow], brands: BrandList, also: PartList | None = None) -> list[Difference]:
    """From the lists that share the most numbers with the file, and from `also`. The likest comes first."""
    lists = set(_sharing_numbers(rows))
    if also:
        lists.add(also)
    found = [_difference(part_list, rows, brands) for part_list in lists]
    offered = [each for each in found if each.likeness or each.part_list == also]
    return sorted(offered, key=lambda each: (each.likeness, each.part_list.pk), reverse=True)


def _sharing_numbers(rows: Sequence[FileRow]) -> list[PartList]:
    shared: dict[int, int] = {}
    for keys in chunked({number_key(row.entry.number) for row in rows}):
        counts = ListRow.objects.filter(part__number_key__in=keys).values_list("part_list").annotate(Count("id"))
        for list_id, count in counts:
            shared[list_id] = shared.get(list_id, 0) + count
    lists = PartList.objects.filter(pk__in=shared).annotate(size=Count("rows"))
    # A long list that merely holds the file's numbers must not crowd out the one that the file is.
    ranked = sorted(lists, key=lambda each: (shared[each.pk] / max(each.size, len(rows)), each.pk), reverse=True)
    return list(ranked[:_MOST_OFFERED])


def _difference(part_list: PartList, rows: Sequence[FileRow], brands: BrandList) -> Difference:
    earlier = EarlierRows(part_list, brands, part_list.condition)
    difference = Difference(part_list)
    met: set[int] = set()
    for some in chunked(rows):
        catalogue = Catalogue((row.entry.number for row in some), brands, preferred=earlier.rows)
        placed = [FileRow(entry, row.roles) for row in some for entry in earlier.in_markets(*row)]
        for entry, roles in placed:
            part = catalogue.known(entry.number, entry.brand, entry.market)
            if not part or part.pk not in earlier.rows:
                difference.new += 1
            elif part.pk not in met:
                met.add(part.pk)
                after = earlier.with_kept_columns(entry, roles, part.pk)
                is_same = all(getattr(after, name) == getattr(earlier.rows[part.pk], name) for name in _COMPARED)
                difference.same += is_same
                difference.changed += not is_same
    difference.gone = len(earlier.rows) - len(met)
    return difference
