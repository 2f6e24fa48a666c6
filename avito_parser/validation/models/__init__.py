from avito_parser.validation.models.ai import AIAnswer, AIFault, AIStreak
from avito_parser.validation.models.lists import Brand, PricingRule, Seller, SellerPolicy, StopWord
from avito_parser.validation.models.results import Overruling, Stage, ValidationResult
from avito_parser.validation.models.summaries import Confidence, Summary
