"""Old recrawls, kept as their differences from an earlier one, and read as if they were whole."""
