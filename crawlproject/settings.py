"""Scrapy settings. A settings module of your own starts with `from crawlproject.settings import *`.

The site spider adds its own components by itself, so yours can be listed without them.
"""

import os

from crawlproject.project import home_in_environment
from crawlproject.version import __version__

BOT_NAME = "crawlproject"
SPIDER_MODULES = ["crawlproject.spiders.site"]
COMMANDS_MODULE = "crawlproject.commands"
ASYNCIO_EVENT_LOOP = "uvloop.Loop"

CRAWLPROJECT_HOME = home_in_environment()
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

ADDONS: dict[str, int] = {}
DOWNLOADER_MIDDLEWARES: dict[str, int | None] = {}
SPIDER_MIDDLEWARES: dict[str, int | None] = {}
ITEM_PIPELINES: dict[str, int | None] = {}
EXTENSIONS: dict[str, int | None] = {}

FEED_MODE = "append"
FEED_EXPORT_ENCODING = "utf-8"

LOG_LEVEL = "WARNING"
LOG_VERSIONS: list[str] = []
WARN_ON_GENERATOR_RETURN_VALUE = False
