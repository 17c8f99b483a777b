"""A site's outline: its known pages, and the sections and templates that they fall into."""
