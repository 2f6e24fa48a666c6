"""Taking deleted searches out of the parts' history, but for what a decision needs to follow a repost."""

from django.db.models import QuerySet

from avito_parser.validation.history import read_history
from avito_parser.validation.models import ListingDecision, PrunedSearch


def forget_traces(pruned: QuerySet[PrunedSearch]) -> None:
    """Strip these traces of all the listings that no decision needs, and delete those that are left with none."""
    pruned.exclude(part__in=ListingDecision.objects.values("part")).delete()
    for part_id in set(pruned.values_list("part", flat=True)):
        needed = _needed_by_decisions(part_id)
        for search in pruned.filter(part=part_id):
            search.listings = {id: showing for id, showing in search.listings.items() if int(id) in needed}
            # It no longer tells what was absent.
            search.is_whole = False
            if search.listings:
                search.save()
            else:
                search.delete()


def _needed_by_decisions(part_id: int) -> set[int]:
    """The ids of the listings that a decision holds for, and of those with the same seller and title.

    The second kind tell a repost from a twin that was live at the same time.
    """
    history = read_history(part_id)
    decided_headings = set()
    for posting in history.postings.values():
        if history.decision_on(posting.id):
            decided_headings |= posting.headings
    return {posting.id for posting in history.postings.values() if posting.headings & decided_headings}
