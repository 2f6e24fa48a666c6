"""Storing an upload in its list, with nothing queued."""

from django.db import transaction

from avito_parser.articles.importing import PriceList, Source
from avito_parser.articles.lists import ListUpdate, drop_unused_uploads, save_notes
from avito_parser.articles.models import Part, PartList
from avito_parser.validation.current import mark_stale, mark_unanswered
from avito_parser.validation.own_listings import mark_ad_ids_stale


@transaction.atomic
def save_list(prices: PriceList, data: Source, part_list: PartList) -> ListUpdate | None:
    """Save the list, new or not, with the file's rows. If none is usable, nothing changes and the result is None."""
    list_id_before = part_list.pk
    upload_id_before = part_list.upload_id
    update = ListUpdate(part_list, prices)
    update.read(data)
    if not prices.report.added:
        transaction.set_rollback(True)
        # The rollback does not reach the object in memory.
        part_list.pk = list_id_before
        part_list.upload_id = upload_id_before
        return None
    mark_unanswered(part_list)
    mark_stale(Part.objects.filter(pk__in=update.changed_parts), "id")
    mark_ad_ids_stale(update.changed_ad_ids)
    save_notes(update.upload, prices.report)
    drop_unused_uploads()
    return update
