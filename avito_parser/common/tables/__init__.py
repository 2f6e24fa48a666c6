"""The one reader for every uploaded table, and the writers for every exported one. Read in this order:

1. `reading` tells what kind of file it has, and gives its `rows`. What an import leaves out goes into a `report`.
2. Each kind has a module: `delimited` (after `decoding`), `workbook` (which runs `sheets`), `xml_spreadsheet`,
   `autoload` and `archives`.
3. `columns` names the cells of a simple table, as of proxies or listing ids. A price list is read by `articles`.
4. `writing` makes the exports.
"""
