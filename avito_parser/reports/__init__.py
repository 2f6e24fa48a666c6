"""What the dealer is told of a list or a batch (the `subject`): its report, the views beside it, and the exports.

Read in this order:

1. `columns` declares each column of the report once, and `rows` is the query that gives a row per part.
2. `filters` chooses and orders the rows. Their ids are the `chosen` that other modules take; None is all of them.
3. `listings` joins a row's listings to their verdicts, which `reasons` puts in words.
4. `exports` writes rows and listings as JSON, CSV and workbooks.

The other modules each feed one page or sheet, such as `parts`, `rivals`, `review` and `unlisted`.
"""
