"""Scrapy settings. Job parameters, not settings, decide what is crawled and how fast."""

import os

from crawlproject.version import __version__

BOT_NAME = "crawlproject"
SPIDER_MODULES = ["crawlproject.spiders.site"]
COMMANDS_MODULE = "crawlproject.commands"
ADDONS = {"crawlproject.addon.OtherSpidersAddon": 0}
ASYNCIO_EVENT_LOOP = "uvloop.Loop"

CRAWLPROJECT_HOME = os.environ.get("CRAWLPROJECT_HOME")
CRAWLPROJECT_DATABASE_URL = os.environ.get("CRAWLPROJECT_DATABASE_URL")
CRAWLPROJECT_WEBHOOK_SECRET = os.environ.get("CRAWLPROJECT_WEBHOOK_SECRET")
CRAWLPROJECT_ALLOW_NET = os.environ.get("CRAWLPROJECT_ALLOW_NET")
CRAWLPROJECT_PROXIES = os.environ.get("CRAWLPROJECT_PROXIES")
CRAWLPROJECT_BROWSER = os.environ.get("CRAWLPROJECT_BROWSER")
CRAWLPROJECT_LLM_URL = os.environ.get("CRAWLPROJECT_LLM_URL")
CRAWLPROJECT_LLM_MODEL = os.environ.get("CRAWLPROJECT_LLM_MODEL")
CRAWLPROJECT_LLM_KEY = os.environ.get("CRAWLPROJECT_LLM_KEY")
CRAWLPROJECT_LLM_PIECE_SIZE = os.environ.get("CRAWLPROJECT_LLM_PIECE_SIZE")
CRAWLPROJECT_LLM_TIMEOUT = os.environ.get("CRAWLPROJECT_LLM_TIMEOUT")

USER_AGENT = f"crawlproject/{__version__} (self-hosted crawler)"
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"}
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_MAXSIZE = 50 * 2**20
DOWNLOAD_TIMEOUT = 60
REMOTE_CONTROL_ENABLED = False
TELNETCONSOLE_ENABLED = False

SCHEDULER = "crawlproject.scheduler.FrontierScheduler"
RESPONSE_MAX_ACTIVE_SIZE = 0

# Redirects, retries, robots.txt, depth and scope are the frontier's; cookies and compression are the handler's.
DOWNLOAD_HANDLERS_BASE = dict.fromkeys(("http", "https"), "crawlproject.handlers.http.CurlDownloadHandler")
DOWNLOAD_HANDLERS_BY_NAME = {
    "impersonate": "crawlproject.handlers.http.ImpersonatingDownloadHandler",
    "browser": "crawlproject.handlers.browser.BrowserDownloadHandler",
}
DOWNLOADER_MIDDLEWARES_BASE: dict[str, int] = {}
DOWNLOADER_MIDDLEWARES = {
    "crawlproject.middlewares.fallback.FallbackMiddleware": 300,
    "crawlproject.middlewares.headers.RequestHeadersMiddleware": 400,
}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
ITEM_PIPELINES = {
    "crawlproject.pipelines.markdown.MarkdownPipeline": 100,
    "crawlproject.pipelines.data.DataPipeline": 200,
    "crawlproject.pipelines.jsonl.JsonlPipeline": 900,
    "crawlproject.pipelines.webhook.WebhookPipeline": 950,
}
EXTENSIONS_BASE = {"scrapy.extensions.corestats.CoreStats": 0, "scrapy.extensions.feedexport.FeedExporter": 0}
EXTENSIONS = {
    "crawlproject.extensions.limits.LimitExtension": 0,
    "crawlproject.extensions.stop.StopExtension": 0,
    "crawlproject.extensions.progress.ProgressExtension": 0,
}

FEED_MODE = "append"
FEED_EXPORT_ENCODING = "utf-8"
FEED_STORAGES = dict.fromkeys(("", "file", "stdout"), "crawlproject.extensions.feed_storage.JobFileFeedStorage")
FEED_EXPORTERS = {
    **dict.fromkeys(("jsonl", "jsonlines", "jl", "ndjson"), "crawlproject.extensions.feed_formats.JsonLinesExporter"),
    "csv": "crawlproject.extensions.feed_formats.CsvExporter",
    "xml": "crawlproject.extensions.feed_formats.XmlExporter",
}

LOG_LEVEL = "WARNING"
LOG_VERSIONS: list[str] = []
WARN_ON_GENERATOR_RETURN_VALUE = False
