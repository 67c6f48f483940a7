"""Tables of choices, trips and links, from text, workbooks and data frames."""
