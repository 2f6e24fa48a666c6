"""The money that a row has in stock."""

from django.db.models import DecimalField, ExpressionWrapper, F, Value
from django.db.models.functions import Coalesce, NullIf

_MONEY: DecimalField = DecimalField(max_digits=26, decimal_places=2)
_NOTHING = Value(0, _MONEY)
_PRICE = Coalesce(NullIf("own_price", _NOTHING), "cost", _NOTHING)

# For list rows and articles. A row that does not give its stock counts as one piece, and one with no price as 0.
STOCK_MONEY = ExpressionWrapper(_PRICE * Coalesce(F("stock"), 1), _MONEY)
