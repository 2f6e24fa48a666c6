from avito_parser.validation.models.ai import AIAnswer, AIFault
from avito_parser.validation.models.lists import Brand, Seller, SellerPolicy, StopWord
from avito_parser.validation.models.results import Overruling, Stage, ValidationResult
from avito_parser.validation.models.summaries import Confidence, Summary

__all__ = [
    "AIAnswer",
    "AIFault",
    "Brand",
    "Confidence",
    "Overruling",
    "Seller",
    "SellerPolicy",
    "Stage",
    "StopWord",
    "Summary",
    "ValidationResult",
]
