"""Storing the stages' results, and the one verdict that follows from them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

from avito_parser.fleet import database
from avito_parser.parsing.models import Finding
from avito_parser.validation.models import Stage, ValidationResult
from avito_parser.validation.rules.values import Judgement

_PASSED, _AWAITED = ValidationResult(passed=True), ValidationResult(passed=None)


def deciding_result(results: Mapping[str, ValidationResult], needs_ai: bool) -> ValidationResult:
    """The one that is the listing's verdict: the operator's, else the first rejection, else what is still undecided."""
    if Stage.OPERATOR in results:
        return results[Stage.OPERATOR]
    needed = (Stage.MECHANICAL, Stage.AI) if needs_ai else (Stage.MECHANICAL,)
    rejections = (results[stage] for stage in Stage if stage in results and results[stage].passed is False)
    undecided = (results.get(stage, _AWAITED) for stage in needed if not results.get(stage, _AWAITED).passed)
    return next(chain(rejections, undecided), _PASSED)


def record(findings: Sequence[Finding], stage: Stage, judgements: Mapping[int, Judgement]) -> None:
    """Store one stage's judgements, given by listing id, and bring those findings' verdicts up to date."""
    judged = [finding for finding in findings if finding.listing_id in judgements]
    if not judged:
        return
    ValidationResult.objects.bulk_create(
        (ValidationResult(finding=each, stage=stage, **vars(judgements[each.listing_id])) for each in judged),
        update_conflicts=True,
        unique_fields=["finding", "stage"],
        update_fields=["passed", "reason", "details"],
    )
    refresh_verdicts(judged)


def refresh_verdicts(findings: Sequence[Finding]) -> None:
    results: dict[int, dict[str, ValidationResult]] = defaultdict(dict)
    for result in ValidationResult.objects.filter(finding__in=findings):
        results[result.finding_id][result.stage] = result
    changed = []
    for finding in findings:
        result = deciding_result(results[finding.pk], needs_ai=bool(finding.article and finding.article.ai_checked))
        verdict = (result.passed, result.stage if result.passed is False else "", result.reason, result.details)
        if verdict != (finding.passed, finding.rejected_by, finding.reason, finding.details):
            finding.passed, finding.rejected_by, finding.reason, finding.details = verdict
            changed.append(finding)
    database.update_rows(changed, ["passed", "rejected_by", "reason", "details"])
