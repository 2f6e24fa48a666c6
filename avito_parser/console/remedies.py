"""The buttons beside the dashboard's headline. Only those that can help are offered."""

from typing import Any

from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models import Batch
from avito_parser.batches.holdups import Holdup, Remedy
from avito_parser.batches.progress import can_resume
from avito_parser.batches.retries import has_ids_to_retry, parts_to_finish, parts_to_retry

# The label, the route and the permission.
_LINKS = {
    Remedy.PROBE: (_("Probe the site"), "probe", "articles.add_batch"),
    Remedy.ADD_PROXIES: (_("Add proxies"), "upload_proxies", "proxies.add_proxy"),
    Remedy.CORRECT_PROXIES: (_("Import the proxies again"), "upload_proxies", "proxies.add_proxy"),
    Remedy.CHECK_PROXIES: (_("Check the proxies"), "admin:proxies_proxy_changelist", "proxies.view_proxy"),
    Remedy.DELETE_BATCHES: (_("Batches"), "batches", "articles.delete_batch"),
}


def for_holdup(holdup: Holdup | None, user: Any) -> dict[str, Any]:
    remedies = holdup.remedies if holdup else ()
    links = [
        (label, reverse(route), remedy is remedies[0])
        for remedy in remedies
        if remedy in _LINKS
        for label, route, permission in [_LINKS[remedy]]
        if user.has_perm(permission)
    ]
    return {
        "links": links,
        "resume": Remedy.RESUME in remedies or can_resume(),
        "resume_is_best": remedies[:1] == (Remedy.RESUME,),
        "risk_of_resuming": holdup and holdup.risk_of_resuming,
    }


def for_losses(batch: Batch, progress: dict[str, Any]) -> dict[str, bool]:
    """Whether the batch has anything left to retry, or to finish after a cancellation."""
    if not (progress["lost"] or progress["flawed"]):
        return {}
    if batch.cancelled_at:
        return {"finish": parts_to_finish(batch, batch.articles.all()).exists() or has_ids_to_retry(batch)}
    return {"retry": parts_to_retry(batch).exists() or has_ids_to_retry(batch)}
