"""Groups of tags that selection, cleaning and extraction all speak of."""

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
ANY_HEADING = ",".join(HEADINGS)
