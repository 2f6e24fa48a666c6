"""A row's suggested price, the offer that it follows and the guard that held it. They are worked out when read."""

from operator import attrgetter
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db.models import (
    BigIntegerField,
    DecimalField,
    Exists,
    F,
    Field,
    FloatField,
    Func,
    IntegerField,
    Q,
    QuerySet,
    TextField,
)
from django.utils.translation import gettext_lazy as _

from avito_parser.articles.models import MEASURED_STATES
from avito_parser.pricing.baseline import BASELINE, ROW_PRICE
from avito_parser.pricing.rules import Rules, seller_ids
from avito_parser.validation.models import Confidence, SellerDecision

# Why a row has no suggestion, or another than its rule alone would give. The keys are the values of `held_by`.
GUARDS = {
    "no_offer": _("no offer to follow"),
    "confidence": _("confidence is not high"),
    "age": _("the prices are too old"),
    "no_price": _("your rule leaves nothing of the price"),
    "margin": _("held up by your least margin"),
    "baseline": _("held up by the last price that you set yourself"),
    "step": _("held to the greatest step"),
    "lone": _("a lone cheap offer is left out"),
    "maybe_own": _("an offer that may be yours is left out"),
    "rival": _("a rival is left out by your rule"),
    "to_order": _("offers to order are left out"),
}

_EXACT: "Field[Any, Any]" = DecimalField(max_digits=20, decimal_places=4)
_EXACT_FIGURES = (
    "under_percent",
    "under_roubles",
    "margin_percent",
    "margin_roubles",
    "drop_percent",
    "step_percent",
    "lone_percent",
)

# The sellers that may be followed. The place is that in the answer's arrays.
_CANDIDATES = """
    generate_subscripts(prices, 1) place
    WHERE NOT coalesce(sellers[place] = ANY(left_out), false)
        AND (sellers[place] IS NOT NULL AND knows_self OR array_position(own_prices, prices[place]) IS NULL)
"""

# The steps start from the names that `_of_row` and `_of_rule` give, and each names its results for the next:
#   dealer   the dealer's own prices, and the guard that bars any suggestion;
#   kept     the sellers that may be followed, cheapest first;
#   choice   the first of them whose offer is not a lone cheap one;
#   market   the price to follow: that seller's, or the median;
#   bounds   the price that the rule wants, the floor (as in `floors.py`) and the greatest step;
#   guards   the wanted price, held within those;
#   rounded  that price, rounded down.
# OFFSET 0 keeps PostgreSQL from working them out again at every use.
# Money is exact, so that 1,000 with a margin of 10% is not 1,101. A guard that is off is null, which GREATEST and LEAST
# pass over.
_STEPS = f"""
    LATERAL (
        SELECT
            nullif(own_price, 0) AS own,
            ARRAY[own_price::float8, own_listed, baseline::float8] AS own_prices,
            1 - lone_percent::float8 / 100 AS lone_ratio,
            CASE
                WHEN lowest IS NULL THEN 'no_offer'
                WHEN is_sure IS NOT true THEN 'confidence'
                WHEN measured_at < statement_timestamp() - most_days * interval '1 day' THEN 'age'
            END AS barred_by
        OFFSET 0
    ) dealer,
    LATERAL (
        SELECT CASE WHEN barred_by IS NULL THEN ARRAY(SELECT place FROM {_CANDIDATES}) END AS places
        OFFSET 0
    ) kept,
    LATERAL (
        SELECT CASE
            WHEN base = 'median' THEN NULL
            WHEN (prices[places[1]] < prices[places[2]] * lone_ratio) IS NOT true THEN places[1]
            ELSE (
                SELECT min(places[nth]) FROM generate_subscripts(places, 1) nth
                WHERE (prices[places[nth]] < prices[places[nth + 1]] * lone_ratio) IS NOT true
            )
        END AS chosen
        OFFSET 0
    ) choice,
    LATERAL (
        SELECT CASE
            WHEN base = 'lowest' THEN prices[chosen]
            WHEN median IS NULL OR places[1] IS NULL THEN NULL
            WHEN cardinality(places) = cardinality(prices) THEN median
            ELSE (prices[places[(cardinality(places) + 1) / 2]] + prices[places[cardinality(places) / 2 + 1]]) / 2
        END AS followed
        OFFSET 0
    ) market,
    LATERAL (
        SELECT
            floor(followed::numeric * (100 - under_percent) * 0.01 - under_roubles) AS wanted,
            ceil(CASE
                WHEN cost > 0 THEN greatest(cost * (100 + margin_percent) * 0.01, cost + margin_roubles)
                ELSE coalesce(nullif(baseline, 0), own) * (100 - drop_percent) * 0.01
            END) AS floor_price,
            ceil(own * (100 - step_percent) * 0.01) AS step_down,
            floor(own * (100 + step_percent) * 0.01) AS step_up,
            CASE rounding WHEN '90' THEN 100 ELSE rounding::int END AS unit,
            CASE rounding WHEN '90' THEN 90 ELSE 0 END AS ending
        OFFSET 0
    ) bounds,
    LATERAL (
        SELECT
            greatest(floor_price, step_down, 1) AS least_price,
            CASE WHEN wanted > 0 THEN greatest(least(wanted, step_up), floor_price, step_down) END AS guarded
        OFFSET 0
    ) guards,
    LATERAL (SELECT guarded - mod(guarded + unit - ending, unit) AS rounded_down) rounded
"""

# Rounding goes down. It goes up from a price that a guard holds up, and is given up where that would break a guard.
_PRICE = """
    CASE
        WHEN rounded_down >= least_price THEN rounded_down
        WHEN guarded > wanted AND (rounded_down + unit > step_up) IS NOT true THEN rounded_down + unit
        ELSE guarded
    END::float8
"""

# The guard that held the price: of several, the last to act.
_HELD_BY = """
    CASE
        WHEN barred_by IS NOT NULL THEN barred_by
        WHEN wanted <= 0 THEN 'no_price'
        WHEN guarded > wanted AND guarded = floor_price THEN CASE WHEN cost > 0 THEN 'margin' ELSE 'baseline' END
        WHEN guarded <> wanted THEN 'step'
        WHEN chosen > places[1] THEN 'lone'
        WHEN chosen > 1 OR chosen IS NULL AND cardinality(places) < cardinality(prices) THEN (
            SELECT CASE WHEN sellers[min(place)] = ANY(left_out) THEN 'rival' ELSE 'maybe_own' END
            FROM generate_subscripts(prices, 1) place WHERE place <> ALL(places)
        )
        WHEN lowest IS DISTINCT FROM lowest_in_stock THEN 'to_order'
        WHEN followed IS NULL THEN 'no_offer'
        ELSE ''
    END
"""


class _StepResult(Func):
    """One result of the steps, from the named values of a row."""

    def __init__(self, result: str, given: dict[str, Any], field: "Field[Any, Any]") -> None:
        names = ", ".join(given)
        template = f"(SELECT {result} FROM (SELECT %(expressions)s) given ({names}), {_STEPS})"
        super().__init__(*given.values(), template=template, output_field=field)


def with_suggestions(rows: QuerySet[Any], rules: Rules) -> QuerySet[Any]:
    """The rows, each with its suggestion. They need `answer` and `state`.

    A rule that goes under the median follows a price, but no listing.
    """
    given = _of_row() | _of_rule(rules)
    return rows.annotate(
        suggested_price=_StepResult(_PRICE, given, FloatField()),
        held_by=_StepResult(_HELD_BY, given, TextField()),
        followed_listing=_StepResult("listings[chosen]", given, BigIntegerField()),
        followed_price=_StepResult("followed", given, FloatField()),
    )


def _of_row() -> dict[str, Any]:
    """What the steps are given of a row and its answer, by the names that they use."""
    has_named_self = Exists(SellerDecision.objects.filter(standing=SellerDecision.Standing.MINE))
    return {
        "cost": F("cost"),
        "own_price": ROW_PRICE,
        "own_listed": F("answer__own_listed"),
        "baseline": BASELINE,
        # Once we know which seller the dealer is, any other that has a name is known to be another.
        "knows_self": Q(answer__own_listing__isnull=False) | Q(has_named_self),
        "is_sure": Q(answer__confidence=Confidence.HIGH, state__in=MEASURED_STATES),
        "measured_at": F("answer__measured_at"),
        "lowest": F("answer__lowest"),
        "lowest_in_stock": F("answer__lowest_in_stock"),
        "median": F("answer__median_in_stock"),
        "prices": F("answer__stock_prices"),
        "listings": F("answer__stock_listings"),
        "sellers": F("answer__stock_sellers"),
    }


def _of_rule(rules: Rules) -> dict[str, Any]:
    """What the steps are given of the row's pricing rule."""
    given = {name: rules.per_row(attrgetter(name), _EXACT) for name in _EXACT_FIGURES}
    given["base"] = rules.per_row(attrgetter("base"), TextField())
    given["rounding"] = rules.per_row(attrgetter("rounding"), TextField())
    given["most_days"] = rules.per_row(attrgetter("most_days"), IntegerField())
    given["left_out"] = rules.per_row(lambda rule: seller_ids(rule.rival_names), ArrayField(BigIntegerField()))
    return given
