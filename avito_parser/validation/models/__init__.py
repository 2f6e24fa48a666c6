from avito_parser.validation.models.ai import AIAnswer, AIFault, AIStreak
from avito_parser.validation.models.answers import Answer, Confidence, Edition, Outcome, StalePart
from avito_parser.validation.models.decisions import ListingDecision, SellerDecision
from avito_parser.validation.models.history import PrunedSearch
from avito_parser.validation.models.lists import SellerPolicy, StopWord
from avito_parser.validation.models.pricing import PricingRule
