"""Values as text for people, terminals and spreadsheets, and words in forms that can be compared."""
