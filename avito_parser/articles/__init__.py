"""A dealer's parts and lists, and the reading of a price list into them. Read the modules in this order:

1. `importing` goes through a file's rows, which come from `common.tables`, and makes one of the `entries` of each.
2. `tables` lays out one sheet: `header_rows` finds its header, and `columns` gives each column its role.
3. `column_scores` and `stock_columns` weigh the columns, by their `headings` and their `column_values`.
4. `lists` stores the entries as a list's rows, with what `earlier_rows` adds and the part that `parts` finds.

The other modules each know one kind of value or column, such as `numbers`, `stock` and `markets`.
"""
