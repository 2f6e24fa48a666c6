"""What a part's figures would be after a decision that has not been made. It stores nothing and takes no lock."""

from avito_parser.fleet import ai
from avito_parser.validation.cases import current_case, measurements
from avito_parser.validation.figures import fill_figures
from avito_parser.validation.judging import Trial, judge, judge_as_if
from avito_parser.validation.models import Answer
from avito_parser.validation.review import note_listings_to_review


def trial_behind(answer: Answer) -> Trial | None:
    """The search of a current answer, judged as of now. None if it has been deleted or pruned."""
    for search, article in measurements(answer.part_id, answer.search_path):
        if search.pk == answer.search_id and not search.is_pruned:
            return judge(current_case(article, answer.least_price, ai.terms().provider))
    return None


def figures_of(trial: Trial) -> Answer:
    """An unsaved answer with the trial's figures and its listings to review."""
    answer = Answer(search_problem=trial.case.search.problem)
    fill_figures(answer, trial)
    note_listings_to_review(answer, trial)
    return answer


def figures_if(trial: Trial, listing_id: int, passed: bool) -> Answer:
    """As they would be if the dealer confirmed or rejected the listing. That may move the price floor."""
    return figures_of(judge_as_if(trial, listing_id, passed))
