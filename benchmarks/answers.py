"""Score the lowest prices that the product gives on labelled searches, and time the judging."""

# Models can be imported only once the database is chosen.
# ruff: noqa: PLC0415
import argparse
import logging
import os
import re
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from datetime import timedelta
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean, median
from typing import Any, NamedTuple

from django.conf import settings

from avito_parser.common import markets
from avito_parser.common.part_numbers import normalize_number
from avito_parser.common.tables.reading import read_file
from avito_parser.sandbox.llm import KEY
from avito_parser.sandbox.market import Ad, Market
from avito_parser.sandbox.pictures import CLEAN, WORN
from avito_parser.sandbox.world import Sandbox
from avito_parser.validation.listings_file import Line, by_article, judge_listings, read_listings
from avito_parser.validation.rules.prices import judge_by_confirmed
from avito_parser.validation.rules.rulebook import Rulebook, built_in
from benchmarks.seed import throwaway_database
from tests.support.installation import CHECKOUT, Installation

MOST_WRONG, LEAST_PRICED, LEAST_BLANK = 0.04, 0.75, 0.9
MOST_WRONG_ELSEWHERE, LEAST_FOUND_ELSEWHERE = 0.12, 0.5
_LABEL_OF = {markets.Market.ANALOG: "non_original", markets.Market.USED: "used"}
_LOOK_ALIKES = str.maketrans("аеорсухАЕОРСХКМТНВ", "aeopcyxAEOPCXKMTHB")
MOST_PAGES, MOST_DIFFERING = 3.5, 0.04
TIMED_LISTINGS, MOST_SECONDS, MOST_SAVE_RATIO = 5000, 8, 1.3
MOST_LOOKS, MOST_ESTIMATE_ERROR, _PHOTO_LIMIT = 2, 0.3, 3
_BAD = ("used", "non_original", "kit", "wrong_item")
_TOLERANCE = 0.15

Searches = Mapping[str, Sequence[Line]]
# For each number, the id of the listing that gives its lowest price.
Answers = Mapping[str, int | None]


class Share(NamedTuple):
    some: int
    of: int

    @classmethod
    def among(cls, truths: Sequence[bool]) -> "Share":
        return cls(sum(truths), len(truths))

    @property
    def ratio(self) -> float:
        return self.some / max(self.of, 1)

    def __str__(self) -> str:
        return f"{self.some} of {self.of} ({self.ratio:.0%})"


class Score(NamedTuple):
    wrong: Share
    priced: Share
    blank: Share

    @property
    def is_on_target(self) -> bool:
        return self.wrong.ratio <= MOST_WRONG and self.priced.ratio >= LEAST_PRICED and self.blank.ratio >= LEAST_BLANK

    def __str__(self) -> str:
        return f"wrong {self.wrong}, priced right {self.priced}, blank right {self.blank}"


def score(searches: Searches, answers: Answers) -> Score:
    wrong, priced, blank = [], [], []
    for number, lines in searches.items():
        lowest = next((line for line in lines if line["id"] == answers[number]), None)
        wrong.append(bool(lowest and lowest["label"] in _BAD))
        if _prices(lines, "original"):
            priced.append(bool(lowest and not wrong[-1] and _is_near_the_truth(lowest["price"], lines)))
        elif not _prices(lines, "likely_original"):
            blank.append(not lowest)
    return Score(*map(Share.among, (wrong, priced, blank)))


def _is_near_the_truth(price: float, lines: Sequence[Line]) -> bool:
    originals = _prices(lines, "original")
    may_be_passed_over = len(originals) >= 3 and originals[0] < median(originals) / 2 <= originals[1]
    least = _prices(lines, "original", "likely_original")[0] * (1 - _TOLERANCE)
    return least <= price <= originals[may_be_passed_over] * (1 + _TOLERANCE)


def _prices(lines: Sequence[Line], *labels: str) -> list[float]:
    return sorted(line["price"] for line in lines if line["label"] in labels and line["price"])


def read_searches(path: Path) -> Searches:
    searches = defaultdict(list)
    for line in read_listings(read_file(path)):
        searches[line["article"]].append(line)
    return searches


def score_elsewhere(searches: Searches, answers: Answers, label: str) -> tuple[Share, Share]:
    """The wrong and the found, in the market whose listings have this label."""
    wrong, found = [], []
    for number, lines in searches.items():
        lowest = next((line["label"] for line in lines if line["id"] == answers[number]), None)
        if lowest:
            wrong.append(lowest not in (label, "unclear"))
        if any(line["label"] == label for line in lines):
            found.append(lowest == label)
    return Share.among(wrong), Share.among(found)


def answer_by_rules(rulebook: Rulebook, searches: Searches) -> Mapping[markets.Market, Answers]:
    """Each market's answers from the text rules and the price rule alone, with no database."""
    answers: dict[markets.Market, dict[str, int | None]] = {market: {} for market in markets.Market}
    for number, lines in searches.items():
        [(_number, _brand, offers)] = by_article(lines)
        judged = judge_listings(rulebook, lines)
        for market, lowest in answers.items():
            evident = [offer for offer in offers if judged[offer.id].market is market and judged[offer.id].is_evident]
            fallen = judge_by_confirmed(evident, {offer.id for offer in evident}, settings.PRICE_FLOOR_RATIO).rejections
            standing = [lines[offer.id] for offer in evident if offer.id not in fallen]
            lowest[number] = min(standing, key=lambda line: line["price"])["id"] if standing else None
    return answers


def _respaced(line: Line) -> str:
    key = normalize_number(line["article"])
    in_threes = " ".join(re.findall(".{1,3}", key))
    return re.sub("[ .-]?".join(key), in_threes, line["title"], flags=re.IGNORECASE)


def _abbreviated(line: Line) -> str:
    return re.sub(r"(?i)\b(ориг|торм|пер|задн|лев|прав)(?:инал|озн|едн|[иыая][йя])\w*", r"\1.", line["title"])


def _run_together(line: Line) -> str:
    return re.sub(r"(?<=\d{4}) (?=[^\W\d]{4})|(?<=[a-zа-я]{4}) (?=[AА]?\d{4})|(?<=[,/)]) | (?=[(/])", "", line["title"])


# The same listings as other sellers might have written them.
VARIANTS: dict[str, Callable[[Line], Line]] = {
    "As they are": lambda line: {},
    "No snippets": lambda line: {"snippet": ""},
    "Latin look-alikes": lambda line: {"title": line["title"].translate(_LOOK_ALIKES)},
    "Abbreviated": lambda line: {"title": _abbreviated(line)},
    "Run together": lambda line: {"title": _run_together(line)},
    "Number respaced": lambda line: {"title": _respaced(line)},
}


def report_rules(searches: Searches) -> bool:
    """The targets hold for the listings as they are. The variants show how much rests on their wording."""
    rulebook = Rulebook(built_in("words"), built_in("brands"))
    met = []
    for name, vary in VARIANTS.items():
        varied = {number: [line | vary(line) for line in lines] for number, lines in searches.items()}
        answers = answer_by_rules(rulebook, varied)
        scored = score(varied, answers[markets.Market.NEW])
        print(f"{name}\n  new: {scored}")
        is_met = scored.is_on_target
        for market, label in _LABEL_OF.items():
            wrong, found = score_elsewhere(varied, answers[market], label)
            print(f"  {market}: wrong {wrong}, found {found}")
            is_met &= wrong.ratio <= MOST_WRONG_ELSEWHERE and found.ratio >= LEAST_FOUND_ELSEWHERE
        met.append(is_met)
    return met[0]


def stock(market: Market, searches: Searches) -> Market:
    """The cards tell no more than the search: only the snippets are known."""
    for number, lines in searches.items():
        market.add(
            number, *(Ad(e["id"], e["title"], e["price"], e["seller"], e["snippet"], condition="") for e in lines)
        )
    return market


def answer(searches: Searches, **options: Any) -> tuple[Answers, float]:
    """Through the readers, the queues and the validator, with no browser. Also the pages that a part took."""
    from avito_parser.reports.rows import report_rows
    from tests.support.rows import measure

    batch = measure(stock(Market(), searches), *searches, **options)
    pages = sum(batch.search_tasks.values_list("checkpoint", flat=True))
    pages += sum(map(len, batch.articles.values_list("cards", flat=True)))
    return dict(report_rows(batch).values_list("number", "cheapest_listing")), pages / len(searches)


def answer_in_chromium(searches: Searches, workbook: Path) -> Answers:
    with closing(Sandbox()) as sandbox, closing(Installation(sandbox.settings)) as product:
        stock(sandbox.market, searches)
        product.upload("import_proxies", [sandbox.proxy_list])
        product.upload("import_articles", searches)
        product.finish("--no-ai", workers=2, timeout=1800)
        product.run("export", "--format=xlsx", f"--output={workbook}")
        urls = {each["number"]: each["figures"]["cheapest_url"] for each in product.export()["articles"]}
    return {number: url and int(url.rpartition("/")[2]) for number, url in urls.items()}


def report_answers(searches: Searches, answers: Answers) -> bool:
    scored = score(searches, answers)
    print(f"Through the product: {scored}")
    print(f"Targets: {MOST_WRONG:.0%}, {LEAST_PRICED:.0%}, {LEAST_BLANK:.0%}")
    return scored.is_on_target


def report_cards_until_sure(searches: Searches, answers: Answers, all_pages: float) -> bool:
    prices = {line["id"]: line["price"] for lines in searches.values() for line in lines}
    thrifty, pages = answer(searches, cards_until_sure=True)
    differing = Share.among([prices.get(thrifty[number]) != prices.get(answers[number]) for number in searches])
    print(
        f"--cards sure: {pages:.2f} pages a part beside {all_pages:.2f} (target: {MOST_PAGES}); "
        f"the lowest price differs for {differing} (target: {MOST_DIFFERING:.0%})"
    )
    return pages <= MOST_PAGES and differing.ratio <= MOST_DIFFERING


def report_ai_costs(searches: Searches) -> bool:
    """Every listing has a photo, and one that is labelled used shows wear. The stand-in counts the tokens."""
    from avito_parser.batches.estimates import estimate, token_cost
    from avito_parser.common.llm import LLM
    from avito_parser.proxies.importing import import_proxies
    from tests.support.rows import measure

    used = {line["id"] for lines in searches.values() for line in lines if line["label"] == "used"}
    with closing(Sandbox()) as sandbox:
        settings.AVITO_BASE_URL, settings.AI_BASE_URL = sandbox.site.url, sandbox.llm.url
        settings.GEMINI_API_KEY, settings.AI_PROXY, settings.AI_VALIDATION = KEY, "", True
        sandbox.llm.counts_tokens = True
        import_proxies(sandbox.proxies[0].line.encode())
        stock(sandbox.market, searches)
        for ad in (ad for number in searches for ad in sandbox.market.search(number)):
            ad.photo = WORN if ad.id in used else CLEAN
        expected = estimate(len(searches), photo_limit=_PHOTO_LIMIT).dollars
        batch = measure(sandbox.market, *searches, llm=LLM(), photo_limit=_PHOTO_LIMIT)
        is_text = [isinstance(each["messages"][-1]["content"], str) for each in sandbox.llm.requests]
    batch.refresh_from_db()
    texts, photos = (is_text.count(kind) / len(searches) for kind in (True, False))
    error = expected / token_cost(batch.tokens_read, batch.tokens_written) - 1
    print(
        f"A part takes {texts:.2f} text requests (target: 1) and {photos:.2f} photo requests (target: {MOST_LOOKS}), "
        f"{batch.tokens_read / len(searches):.0f} tokens in and {batch.tokens_written / len(searches):.0f} out. "
        f"The preview's ${expected:.4f} is {error:+.0%} off (target: {MOST_ESTIMATE_ERROR:.0%})"
    )
    return texts <= 1 and photos <= MOST_LOOKS and abs(error) <= MOST_ESTIMATE_ERROR


def report_configured_model(searches: Searches) -> bool:
    """The text check alone, since the labelled searches have no photos. A part left unanswered has no price."""
    from avito_parser.batches.outcomes import count_outcomes
    from avito_parser.common.llm import LLM
    from avito_parser.reports.rows import report_rows
    from avito_parser.validation.cases import case_of
    from avito_parser.validation.judging import judge
    from avito_parser.validation.models import AIFault
    from avito_parser.validation.verdicts import Stage
    from tests.support.rows import measure

    llm = LLM()
    batch = measure(stock(Market(), searches), *searches, llm=llm)
    batch.refresh_from_db()
    labels = {line["id"]: line["label"] for lines in searches.values() for line in lines}
    trials = [judge(case_of(article, llm.provider)) for article in batch.articles.filter(search__found__gt=0)]
    asked = [each for trial in trials for each in trial.listings if Stage.AI in each.results]
    said = [(each.seen.id, each.results[Stage.AI].passed, each.results[Stage.AI].confirmed) for each in asked]
    print(f"{settings.AI_MODEL}: {batch.tokens_read} tokens in, {batch.tokens_written} out")
    print("Parts:", {outcome: count for outcome, count in count_outcomes(batch).items() if count})
    for name, kinds in (("bad", _BAD), ("original", ("original", "likely_original"))):
        verdicts = [(passed, confirmed) for id, passed, confirmed in said if labels[id] in kinds]
        rejected = Share.among([passed is False for passed, _confirmed in verdicts])
        print(f"Listings labelled {name}: rejected {rejected}, confirmed {sum(bool(each[1]) for each in verdicts)}")
    for fault in AIFault.objects.all():
        print(f"The stage stopped: {fault.message}")
    return report_answers(searches, dict(report_rows(batch).values_list("number", "cheapest_listing")))


def report_judging_time(searches: Searches) -> bool:
    """One article, whose texts all differ. The database's own process is in the wall time alone."""
    from tests.support.rows import add_numbers, read_all, validate_all

    number, lines = next(iter(searches)), cycle(line for lines in searches.values() for line in lines)
    many = [e | {"id": n, "title": f"{e['title']} {n}"} for n, e in enumerate(islice(lines, TIMED_LISTINGS), start=1)]
    batch = add_numbers(number, card_limit=0)
    read_all(stock(Market(), {number: many}))
    started, cpu = time.perf_counter(), time.process_time()
    validate_all()
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    print(
        f"Judging and storing {batch.articles.get().answer.found} listings: {seconds:.1f} s, "
        f"{cpu:.1f} s of it in the validator (target: {MOST_SECONDS})"
    )
    return seconds < MOST_SECONDS


def report_card_saves() -> bool:
    """Ten small articles take turns with one large, so that a drift of the machine's speed falls on both."""
    from tests.support.rows import Hand, add_numbers, read_all, validate_all

    market, sizes = Market(), {f"5Q0000{index:03}": 500 if index == 5 else 50 for index in range(11)}
    for number, size in sizes.items():
        market.stock(number, good=size)
    size_of = {ad.id: size for number, size in sizes.items() for ad in market.search(number)}
    add_numbers(*sizes)
    read_all(market)
    validate_all()
    hand, costs = Hand(market), defaultdict(list)
    while job := hand.take():
        page, started = hand.true_page(), time.perf_counter()
        hand.meet(page)
        costs[size_of[job.task.listing_id]].append(time.perf_counter() - started)
    small, large = (fmean(costs[size]) * 1000 for size in (50, 500))
    print(
        f"A card's save, the article's judging included: {large:.1f} ms among 500 listings, {small:.1f} ms among 50, "
        f"{large / small:.2f} × (target: {MOST_SAVE_RATIO})"
    )
    return large / small <= MOST_SAVE_RATIO


def main() -> None:
    samples = Path(os.environ.get("SAMPLES_DIR") or CHECKOUT.parent / "shared" / "data")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, nargs="?", default=samples / "searches.jsonl", help="labelled searches")
    parser.add_argument("--workbook", type=Path, help="run the whole job in Chromium instead, and export it here")
    parser.add_argument("--ai", action="store_true", help="ask the model that the environment names; it may charge")
    parser.add_argument("--costs", action="store_true", help="count the AI's requests and tokens on the stand-in")
    parser.add_argument("--rules", action="store_true", help="score the rules alone, in seconds and with no database")
    options = parser.parse_args()
    if not options.file.is_file():
        parser.error(f"there is no {options.file}; name a file of labelled searches")
    searches = read_searches(options.file)
    if options.rules:
        os.environ["DJANGO_SETTINGS_MODULE"] = "avito_parser.settings"
        sys.exit(0 if report_rules(searches) else "A target was missed.")
    if options.workbook:
        sys.exit(
            0 if report_answers(searches, answer_in_chromium(searches, options.workbook)) else "A target was missed."
        )
    with throwaway_database():
        logging.disable(logging.INFO)
        settings.CARD_MAX_AGE = timedelta(0)
        if options.ai or options.costs:
            report = report_configured_model if options.ai else report_ai_costs
            sys.exit(0 if report(searches) else "A target was missed.")
        answers, pages = answer(searches)
        met = [
            report_rules(searches),
            report_answers(searches, answers),
            report_cards_until_sure(searches, answers, pages),
            report_judging_time(searches),
            report_card_saves(),
        ]
    sys.exit(0 if all(met) else "A target was missed.")


if __name__ == "__main__":
    main()
