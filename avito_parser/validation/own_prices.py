"""The dealer's price against an answer, as expressions on rows that have `own_price` and `answer`.

They are worked out when read, since lists with different prices share a part's current answer.
"""

from django.db.models import BooleanField, Case, F, FloatField, Func, IntegerField, When
from django.db.models.functions import Cast, Coalesce
from django.db.models.lookups import GreaterThan, LessThanOrEqual

# That of the dealer's listing, which is what buyers see, or else that of the upload.
YOUR_PRICE = Coalesce("answer__own_listed", Cast("own_price", FloatField()))
# width_bucket counts the prices up to its operand, and an equal price is not cheaper.
RANK = Func(YOUR_PRICE - 1e-6, "answer__prices", function="width_bucket", output_field=IntegerField()) + 1
UNDERCUT = Case(
    # No listing was judged: not yet, or it is an empty search that an earlier release stored.
    When(answer__undecided=None, then=None),
    When(GreaterThan(YOUR_PRICE, F("answer__lowest")) & LessThanOrEqual(YOUR_PRICE, F("answer__undercut_up_to")), True),
    default=False,
    output_field=BooleanField(),
)
