"""The ScrapeGraphAI API, version 2."""
