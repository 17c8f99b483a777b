"""The ScrapeGraphAI API, version 1."""
