"""The text and price rules: plain values in, verdicts out. No Django or network here.

Start at `rulebook.Rulebook`. The listings of one search go through the modules like this:

1. `text` cuts a listing into sentences of comparable words, and `reading` gathers what several rules ask of it.
2. `learning` and `learning_maker` work out the `target.TargetPart`: what the number means and whose it is.
3. `signals` runs every rule on each listing, and turns those that fire into a `values.Judgement`. The rules are in
   `stop_words` (is it used, is it on sale), `origin` (who made it) and `identity` (is it this very part).
4. `prices` rejects those of the remaining listings whose prices cannot be real.

The rules find things with `numbers`, `phrases`, `brand_names`, `things`, `kits` and `grammar`, and ask `context`
whether a word is said of the item on sale. Apart from all this, `mentions` collects a listing's further numbers.
"""
