"""Deriving an answer. An article's record and a part's current answer both come from `derive`."""

from avito_parser.articles.models import Article, State
from avito_parser.common.llm import Provider
from avito_parser.fleet import ai
from avito_parser.validation.cases import Case, Seen, case_of, earlier_measurement, listings_of
from avito_parser.validation.changes import fill_changes
from avito_parser.validation.figures import fill_figures
from avito_parser.validation.judging import Trial, judge, judge_alike
from avito_parser.validation.models import Answer
from avito_parser.validation.movement import fill_movement
from avito_parser.validation.named_numbers import note_named_numbers
from avito_parser.validation.review import note_listings_to_review
from avito_parser.validation.stored_rules import seller_mark

_DERIVED = [field.name for field in Answer._meta.fields if field.name not in ("id", "article")]


def derive(case: Case) -> tuple[Answer, Trial]:
    """The unsaved answer, and the trial behind it. It loads no page and asks no model."""
    trial = judge(case)
    answer = Answer(
        part_id=case.article.part_id,
        article=None if case.is_current else case.article,
        search=case.search,
        search_path=case.search.path,
        least_price=case.least_price,
        measured_at=case.search.ended_at,
        search_problem=case.search.problem,
        ai_checked=case.article.ai_checked,
        verdicts=[listing.verdict.as_json() for listing in trial.listings],
        reference_price=trial.pricing.reference,
        floor_price=trial.pricing.floor,
    )
    # Until the model's first answers are in, the figures are unknown, which is not the same as none.
    if case.article.state == State.VALIDATING and trial.awaits_ai:
        return answer, trial
    fill_figures(answer, trial)
    fill_movement(answer, trial)
    earlier_listings = _compare_with_earlier(answer, trial)
    if case.is_current:
        answer.seller_marks = _seller_marks([*case.listings, *earlier_listings])
        note_listings_to_review(answer, trial)
        note_named_numbers(answer, trial)
    return answer, trial


def _compare_with_earlier(answer: Answer, trial: Trial) -> list[Seen]:
    """Write into the answer what has changed since the search before, if there is one, and give its listings."""
    # Cards alone are no new search, so they have nothing to be compared with.
    if trial.case.is_cards_only:
        return []
    earlier = earlier_measurement(trial.case)
    if not earlier:
        return []
    listings = listings_of(earlier.article)
    answer.compared_with = earlier.search.ended_at
    fill_changes(answer, before=judge_alike(trial, listings), now=trial)
    return listings


def _seller_marks(listings: list[Seen]) -> list[int]:
    """The marks by which a decision on one of these listings' sellers finds the answer."""
    marks = set()
    for seen in listings:
        for name in seen.seller_names:
            marks.add(seller_mark(name))
    return sorted(marks)


def save_record(answer: Answer) -> None:
    """Store the answer as its article's, in place of any earlier one. Call with the article's row locked."""
    Answer.objects.bulk_create([answer], update_conflicts=True, unique_fields=["article"], update_fields=_DERIVED)


def judge_article(article: Article, provider: Provider | None = None) -> Trial:
    """Bring an article's record up to date. Call with its row locked."""
    case = case_of(article, provider or ai.terms().provider)
    answer, trial = derive(case)
    save_record(answer)
    return trial
