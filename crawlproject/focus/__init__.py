"""Focused crawling: find the pages that an instruction asks for, and fetch few others.

`instructions` parses the text into queries. `matching` scores the sections and pages of the site's outline against a
query, `policy` decides what to open next, and `models` answers its questions.
"""
