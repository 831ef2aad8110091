"""From what the user passes to checked parameters and a `Table` of rows."""
