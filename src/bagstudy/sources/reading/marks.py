"""What the reader adds to a file's cells. No file has columns of these names, or these characters."""

ROW = "\0row"  # each row's number below the header
LINE = "\0line"  # the line of the file on which the row starts
LABELLED = "\0labelled"  # whether a cell of the row, in any column, reads like "Total"
GROUP = "\0group"  # the text of the columns that keep rows together
KEPT = "\0kept "  # starts the name of a column that is passed on as the file holds it
STORED = "\ue000"  # starts the text of a cell that the file stores as a number, whatever the decimal mark
JOINT = "\0"  # stands between the cells of a line
