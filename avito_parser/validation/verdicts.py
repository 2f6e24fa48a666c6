"""Storing the stages' results, and the one verdict that follows from them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from operator import attrgetter

from avito_parser.fleet import database
from avito_parser.parsing.models import Finding
from avito_parser.validation.models import Stage, ValidationResult
from avito_parser.validation.rules.values import Judgement

OLD_PRICE = "old_price"
_AWAITED = ValidationResult(passed=None)
_OF_RESULT = ["passed", "reason", "details", "confirmed"]
_OF_FINDING = [
    *(*_OF_RESULT, "rejected_by", "shows_number", "is_own"),
    *("price", "price_unit", "price_is_from", "piece_price", "price_is_old"),
]
_said, _derived = attrgetter(*_OF_RESULT), attrgetter(*_OF_FINDING)


def deciding_result(results: Mapping[str, ValidationResult], needs_ai: bool) -> ValidationResult:
    """The operator's, else the first rejection, else what is still undecided, else that of the fullest text."""
    if Stage.OPERATOR in results:
        return results[Stage.OPERATOR]
    needed = (Stage.MECHANICAL, Stage.AI) if needs_ai else (Stage.MECHANICAL,)
    rejections = (results[stage] for stage in Stage if stage in results and results[stage].passed is False)
    undecided = (results.get(stage, _AWAITED) for stage in needed if not results.get(stage, _AWAITED).passed)
    return next(chain(rejections, undecided), None) or _grounds_for_passing(results)


def _grounds_for_passing(results: Mapping[str, ValidationResult]) -> ValidationResult:
    """The model's word settles what it saw, which is neither the card nor what the price is for."""
    in_search, model = results[Stage.MECHANICAL], results.get(Stage.AI)
    fullest = results.get(Stage.CARD) or in_search
    doubt = fullest.details.get("doubt")
    is_settled = doubt in ("no_number", "no_claim", in_search.details.get("doubt")) and doubt != "unsure_price"
    return model if model and model.confirmed and not fullest.confirmed and is_settled else fullest


class Results:
    """These findings' results, changed in memory. `save` writes only what differs, the findings' verdicts included."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        self._findings, self._before = findings, list(map(_derived, findings))
        self._by_finding: dict[int, dict[str, ValidationResult]] = defaultdict(dict)
        for result in ValidationResult.objects.filter(finding__in=[finding.pk for finding in findings]):
            self._by_finding[result.finding_id][result.stage] = result
        self._new: list[ValidationResult] = []
        self._void: list[int] = []

    def of(self, stage: Stage) -> dict[int, Judgement]:
        results = ((each.listing_id, self._by_finding[each.pk].get(stage)) for each in self._findings)
        return {listing_id: Judgement(*_said(result)) for listing_id, result in results if result}

    def replace(self, stage: Stage, judgements: Mapping[int, Judgement]) -> None:
        """They are given by listing id. A listing that is left out has no result of this stage."""
        for finding in self._findings:
            results, said = self._by_finding[finding.pk], judgements.get(finding.listing_id)
            if said and not (stage in results and _said(results[stage]) == _said(said)):
                results[stage] = ValidationResult(finding_id=finding.pk, stage=stage, **vars(said))
                self._new.append(results[stage])
            elif not said and stage in results:
                self._void.append(results.pop(stage).pk)

    def verdict_before_price(self, finding: Finding) -> ValidationResult:
        """As if the model, where it has yet to answer, had nothing against the listing."""
        results = self._by_finding[finding.pk]
        return deciding_result({stage: results[stage] for stage in results if stage != Stage.PRICE}, needs_ai=False)

    def save(self) -> None:
        if self._void:
            ValidationResult.objects.filter(pk__in=self._void).delete()
        ValidationResult.objects.bulk_create(
            self._new, update_conflicts=True, unique_fields=["finding", "stage"], update_fields=[*_OF_RESULT, "grounds"]
        )
        for finding in self._findings:
            _give_verdict(finding, self._by_finding[finding.pk])
        pairs = zip(self._findings, self._before, strict=True)
        database.update_rows([finding for finding, before in pairs if _derived(finding) != before], _OF_FINDING)


def _give_verdict(finding: Finding, results: Mapping[str, ValidationResult]) -> None:
    result = deciding_result(results, needs_ai=bool(finding.article and finding.article.ai_checked))
    finding.passed, finding.reason, finding.details, finding.confirmed = _said(result)
    # The price rule is stored apart from the text's evidence, but to a reader it is one of the mechanical rules.
    stage = Stage.MECHANICAL if result.stage == Stage.PRICE else result.stage
    finding.rejected_by = stage if result.passed is False else ""
    if result.passed is None:
        finding.confirmed = None
    elif result.confirmed and finding.price_is_old:
        finding.confirmed, finding.details = False, {**result.details, "doubt": OLD_PRICE}


def record(findings: Sequence[Finding], stage: Stage, judgements: Mapping[int, Judgement]) -> None:
    """Store one stage's judgements, given by listing id, and bring those findings' own verdicts up to date."""
    results = Results([finding for finding in findings if finding.listing_id in judgements])
    results.replace(stage, judgements)
    results.save()


def refresh_verdicts(findings: Sequence[Finding]) -> None:
    Results(findings).save()
