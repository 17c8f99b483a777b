"""The parts of a run that its crawl loop and Scrapy's components share."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crawlproject.crawling.fetch.reader import PageReader
from crawlproject.crawling.parsers.pool import ParserPool
from crawlproject.crawling.publishing.conversions import Conversions
from crawlproject.crawling.templates.known import KnownTemplates
from crawlproject.records.corrections import corrections_of
from crawlproject.records.jobs import Job
from crawlproject.store.database import Database
from crawlproject.store.jobs.templates import TemplateStore
from crawlproject.store.journal import Journal
from crawlproject.store.pages.results import Results

if TYPE_CHECKING:
    from crawlproject.crawling.recrawl.comparison import Comparison
    from crawlproject.spec.job_spec import JobSpec


class RunParts:
    """Made once the store has the profile that the run is to use, or is known to have none."""

    def __init__(self, database: Database, job: Job, spec: JobSpec, pool: ParserPool, journal: Journal) -> None:
        self.database = database
        self.job = job
        self.spec = spec
        self.pool = pool
        self.journal = journal
        self.results = Results(database, job)
        self.conversions = Conversions(spec, pool, journal, self.results)
        self.known_templates: KnownTemplates | None = None
        if spec.learns_templates and not corrections_of(job):
            self.known_templates = KnownTemplates(spec, TemplateStore(database, job))
            self.known_templates.load()
        self.reader = PageReader(spec, pool, self.conversions, self.known_templates, job.explores)
        self.comparison: Comparison | None = None

    def start_comparing(self) -> None:
        from crawlproject.crawling.recrawl.comparison import Comparison

        self.comparison = Comparison(self.database, self.job, self.spec, self.pool, self.conversions, self.journal)
