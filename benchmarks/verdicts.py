"""Score the built-in text rules, and optionally the configured model, on a labelled JSON Lines file."""

import argparse
import os
import subprocess
import sys
import time
import zlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from avito_parser.common.llm import LLM, LLMError
from avito_parser.validation.ai import Inquiry
from avito_parser.validation.listings_file import Line, by_article, judge_listings, read_listings
from avito_parser.validation.rules.prices import reference_price
from avito_parser.validation.rules.rulebook import Rulebook, built_in
from avito_parser.validation.rules.target import Wanted
from avito_parser.validation.rules.values import Judgement

TIMED_LISTINGS = 5000


class Score(NamedTuple):
    caught: int
    bad: int
    wronged: int
    clean: int

    def __str__(self) -> str:
        return (
            f"caught {self.caught} of {self.bad} used or non-original ({self.caught / max(self.bad, 1):.0%}), "
            f"rejected {self.wronged} of {self.clean} clean ({self.wronged / max(self.clean, 1):.1%})"
        )


def is_held_out(line: Line) -> bool:
    """A third of the part numbers, with all their listings. The first rules were not tuned on these."""
    return zlib.crc32(line["article"].encode()) % 3 == 0


def score(lines: Sequence[Line], judgements: Sequence[Judgement]) -> Score:
    pairs = [(line.get("label"), judged.passed is False) for line, judged in zip(lines, judgements, strict=True)]
    bad = [rejected for label, rejected in pairs if label in ("used", "non_original")]
    clean = [rejected for label, rejected in pairs if label == "clean"]
    return Score(sum(bad), len(bad), sum(clean), len(clean))


def with_model(lines: Sequence[Line], by_rules: Sequence[Judgement]) -> list[Judgement]:
    judgements, llm = dict(enumerate(by_rules)), LLM()
    for number, brand, offers in by_article(lines):
        asked = [replace(offer, price=lines[offer.id].get("price")) for offer in offers if by_rules[offer.id].passed]
        reference = reference_price([offer.price for offer in asked if offer.price]) or 0
        try:
            for answered in Inquiry(llm, Wanted(number.typed, brand), reference, lambda tokens: None).judge(asked):
                judgements |= answered
        except LLMError as error:
            print(f"{number.typed} keeps the rules' verdicts: {error}")
    return list(judgements.values())


def time_rules(lines: Sequence[Line]) -> None:
    """Each copy gets a number of its own, so that nothing is remembered from one to the next but single words."""
    copies = enumerate(islice(cycle(lines), TIMED_LISTINGS))
    many = [line | {"article": f"{line['article']}{index // len(lines) or ''}"} for index, line in copies]
    started = time.process_time()
    judge_listings(Rulebook(built_in("words"), built_in("brands")), many)
    print(f"{TIMED_LISTINGS} listings: {time.process_time() - started:.1f} s of one core, loading the rules included")


def time_beside(checkout: Path, file: Path) -> None:
    """The same timing by another checkout's code, in the same run."""
    command = [sys.executable, "-m", "benchmarks.verdicts", str(file.resolve())]
    environment = os.environ | {"PYTHONPATH": str(checkout.resolve())}
    done = subprocess.run(command, cwd=checkout, env=environment, stdout=subprocess.PIPE, text=True, check=True)
    print(f"{checkout}, {done.stdout.splitlines()[0]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="lines as for check_listings, each with a label")
    parser.add_argument("--ai", action="store_true", help="also send what passes to the configured model, at its price")
    parser.add_argument("--beside", type=Path, metavar="CHECKOUT", help="also time the rules of another checkout")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "avito_parser.settings"
    lines = read_listings(options.file.read_bytes())
    time_rules(lines)
    if options.beside:
        time_beside(options.beside, options.file)
    rulebook = Rulebook(built_in("words"), built_in("brands"))
    for name, held_out in (("Tuning part", False), ("Held-out part", True)):
        part = [line for line in lines if is_held_out(line) is held_out]
        by_rules = judge_listings(rulebook, part)
        print(f"{name}, rules: {score(part, by_rules)}")
        if options.ai:
            print(f"{name}, rules and model: {score(part, with_model(part, by_rules))}")


if __name__ == "__main__":
    main()
