"""Read a table's numbers as exact decimals.

`sources` and `delimited` give rows of text, `header` makes a `Table` of them, and `cells` reads one cell.
`summaries` finds the rows, and `numbering` the columns, that are no data.
"""
