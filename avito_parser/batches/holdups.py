"""What the proxies or a pause hold the work up with: each cause in its own words, with what mends it."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum, auto

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from avito_parser.common.problems import NO_PROBLEM
from avito_parser.fleet.models import Pause
from avito_parser.parsing.models import Probe
from avito_parser.parsing.probing import has_succeeded
from avito_parser.proxies.models import Proxy, Sign


class Remedy(Enum):
    """Something that the operator can do in the console."""

    RESUME = auto()
    PROBE = auto()
    ADD_PROXIES = auto()
    CORRECT_PROXIES = auto()
    CHECK_PROXIES = auto()
    DELETE_BATCHES = auto()


@dataclass(frozen=True)
class Holdup:
    """A cause that keeps the work from moving."""

    text: str
    # The best comes first.
    remedies: tuple[Remedy, ...] = ()
    # What resuming now may cost, if anything.
    risk_of_resuming: str = ""


def no_usable_proxy() -> Holdup:
    """For a pool that is empty, or blocked to the last proxy."""
    if _blocked_by_avito().exists():
        text = _("Avito has blocked the proxies for good, and no usable proxy is left. Add new ones, best mobile ones.")
        return Holdup(text, (Remedy.ADD_PROXIES,))
    if Proxy.objects.exists():
        return _wrong_password()
    return Holdup(_("There is no usable proxy. Add some."), (Remedy.ADD_PROXIES,))


def what_proxies_meet() -> Holdup | None:
    """What most usable proxies met last instead of a good page. An untried one says nothing."""
    troubled = Proxy.objects.usable().exclude(last_sign__in=["", Sign.PAGE])
    signs = Counter(troubled.values_list("last_sign", flat=True))
    if not signs:
        return None
    match signs.most_common(1)[0][0]:
        case Sign.PASSWORD if troubled.filter(last_sign=Sign.PASSWORD, last_good_at__isnull=False).exists():
            text = _(
                "The proxies refuse the password (407), so the account may have lapsed. "
                "Pay the seller, then press Resume."
            )
            return Holdup(text, (Remedy.RESUME,))
        case Sign.PASSWORD:
            return _wrong_password()
        case Sign.SILENCE:
            text = _("The proxies do not answer. Check them in the list of proxies, or ask their seller.")
            return Holdup(text, (Remedy.CHECK_PROXIES,))
        case Sign.CAPTCHA:
            text = _("Avito shows a captcha. Keep this page open and press Resume to pass it by hand.")
            return Holdup(text, (Remedy.RESUME,))
        case Sign.LINK_FAILED:
            text = _("The change-IP link does not work. Check it with the seller, and import it again.")
            return Holdup(text, (Remedy.CORRECT_PROXIES,))
        case Sign.SERVER_ERROR:
            return Holdup(_("Avito or the proxies answer with server errors. The pages are tried again."))
        case Sign.ODD_PAGE:
            return Holdup(_("Avito gives pages that cannot be read. Probe the site."), (Remedy.PROBE,))
    text = _("Avito refuses the proxies' addresses. Wait, or add other proxies, best mobile ones.")
    return Holdup(text, (Remedy.ADD_PROXIES,))


def explain_pause(pause: Pause) -> Holdup:
    """After the breaker's pause a probe comes before resuming, since it blocks no proxy and fails no task."""
    if pause.cause == Pause.BY_OPERATOR:
        return Holdup(_("Work is paused by the operator."), (Remedy.RESUME,))
    left = Proxy.objects.usable().count()
    if not left:
        return no_usable_proxy()
    if _has_probe_succeeded_during(pause):
        return Holdup(_("Work is still paused, but the last probe got through. Press Resume."), (Remedy.RESUME,))
    if not _is_for_blocks(pause):
        text = _("Work is paused, because several pages in a row were refused or could not be read. Probe the site.")
        return Holdup(text, (Remedy.PROBE,), _("If the pages still cannot be read, more of them will fail. Resume?"))
    text = _(
        "Work is paused, because Avito is blocking the proxies. Left: %d. "
        "Probe the site before you resume, as a probe costs no proxy, or add other proxies."
    )
    risk = _("If Avito still refuses them, the proxies that are left will be blocked for good. Resume?")
    return Holdup(text % left, (Remedy.PROBE, Remedy.ADD_PROXIES), risk)


def _wrong_password() -> Holdup:
    text = _(
        "The proxies refuse the password (407) and have never worked, so the user name or the password is probably "
        "wrong. Compare them with the seller's, and import the proxies again."
    )
    return Holdup(text, (Remedy.CORRECT_PROXIES,))


def _blocked_by_avito() -> QuerySet[Proxy]:
    return Proxy.objects.filter(blocked_at__isnull=False).exclude(last_sign=Sign.PASSWORD)


def _is_for_blocks(pause: Pause) -> bool:
    """Whether blocks caused the pause. After a run of bad pages, its reason holds the last one's problem."""
    if pause.cause == Pause.PROXY_LOSSES:
        return True
    problems = _blocked_by_avito().exclude(problem=NO_PROBLEM).values_list("problem", flat=True).distinct()
    return any(problem in pause.reason.values for problem in problems)


def _has_probe_succeeded_during(pause: Pause) -> bool:
    probe = Probe.objects.filter(created_at__gt=pause.since, finished_at__isnull=False).last()
    return probe is not None and has_succeeded(probe)
