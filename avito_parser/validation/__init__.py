"""How a search becomes an answer. The modules, in reading order:

1. `validator` takes an article whose search has ended, and leads it through the steps below.
2. `cases` gathers the search's listings with their cards. `history` adds their past, which `traces` reads.
3. `judging` puts each listing through the stages: the `rules`, the model's stored answers (`ai_answers`), the dealer's
   `decisions`, and last the price. `verdicts` and `markets` make one verdict of what the stages say.
4. `answers` makes an answer of the verdicts, with its `figures`, its `changes` since the search before, its `movement`,
   and the listings that wait for the dealer's `review`.
5. If a question is left for the model, the validator asks it (`ai`, `photo_check`) and starts again at 2.
6. `rounds` asks for the cards that are worth reading, and starts again at 2 when they have come. When none is wanted
   the article ends, and its answer becomes a record that never changes.
7. `current` derives the part's current answer by steps 2 to 4, and does so again whenever it goes stale.

Steps 2 to 4 load no page and ask no model.
"""
