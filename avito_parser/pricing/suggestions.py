"""A row's suggested price, and the guard that held it."""

from django.utils.translation import gettext_lazy as _

GUARDS = {
    "no_offer": _("no offer to follow"),
    "confidence": _("confidence is not high"),
    "age": _("the prices are too old"),
    "margin": _("held up by your least margin"),
    "baseline": _("held up by the last price that you set yourself"),
    "step": _("held to the greatest step"),
    "lone": _("a lone cheap offer is left out"),
    "maybe_own": _("an offer that may be yours is left out"),
    "rival": _("a rival is left out by your rule"),
    "to_order": _("offers to order are left out"),
}
