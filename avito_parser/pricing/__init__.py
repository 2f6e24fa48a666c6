"""Prices back: suggestions, their approval, and the dealer's file with the approved prices.

Read in this order:

1. `rules` finds the pricing rule of a report's row, and `baseline` the last price that the dealer set without us.
2. `suggestions` works out the row's suggested price, in SQL. `floors` gives the same floor for a typed price.
3. `approvals` stores the dealer's consent to a price. The tables are in `models`.
4. `repricing` writes the approved prices: `files` reads and rewrites the file, and `matching` finds each row's part.
"""
