"""Storing the stages' results, and the one verdict that follows from them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from avito_parser.parsing.models import Finding
from avito_parser.validation.models import Stage, ValidationResult
from avito_parser.validation.rules.values import Judgement


class Verdict(NamedTuple):
    passed: bool | None
    rejected_by: str = ""
    reason: str = ""


def derive_verdict(results: Mapping[str, ValidationResult], needs_ai: bool) -> Verdict:
    """The operator's if there is one, else the first rejection, else passed once every needed stage has passed."""
    operator = results.get(Stage.OPERATOR)
    if operator and operator.passed:
        return Verdict(True, reason=operator.reason)
    for stage in (Stage.OPERATOR, Stage.MECHANICAL, Stage.AI, Stage.CARD):
        if stage in results and results[stage].passed is False:
            return Verdict(False, stage, results[stage].reason)
    for stage in (Stage.MECHANICAL, Stage.AI) if needs_ai else (Stage.MECHANICAL,):
        if stage not in results or not results[stage].passed:
            return Verdict(None, reason=results[stage].reason if stage in results else "")
    return Verdict(True)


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
    for result in ValidationResult.objects.filter(finding__in=findings).defer("details"):
        results[result.finding_id][result.stage] = result
    alike: dict[Verdict, list[int]] = defaultdict(list)
    for finding in findings:
        verdict = derive_verdict(results[finding.pk], needs_ai=bool(finding.article and finding.article.ai_checked))
        if verdict != (finding.passed, finding.rejected_by, finding.reason):
            finding.passed, finding.rejected_by, finding.reason = verdict
            alike[verdict].append(finding.pk)
    for verdict, ids in alike.items():
        Finding.objects.filter(pk__in=ids).update(**verdict._asdict())
