"""The user's Scrapy project: the settings module that SCRAPY_SETTINGS_MODULE names, on top of ours."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from crawlproject.records.errors import InvalidParameterError

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings, Settings

VARIABLE = "SCRAPY_SETTINGS_MODULE"
OUR_SETTINGS = "crawlproject.settings"
# The components that can change a response, and all that can change a job's rows.
DOWNLOAD_COMPONENTS = ("DOWNLOADER_MIDDLEWARES", "ADDONS")
_ROW_COMPONENTS = (*DOWNLOAD_COMPONENTS, "SPIDER_MIDDLEWARES", "ITEM_PIPELINES")


def users_module() -> str | None:
    name = os.environ.get(VARIABLE)
    return name if name and name != OUR_SETTINGS else None


def project_settings(**overrides: Any) -> Settings:
    """Raises InvalidParameterError if the user's module, or a component that it names, cannot be loaded."""
    from scrapy.settings import Settings

    settings = Settings()
    settings.setmodule(OUR_SETTINGS, "project")
    if module := users_module():
        settings.setmodule(_load(module), "project")
        check_project(settings)
    settings.setdict(overrides, "cmdline")
    return settings


def export_settings() -> None:
    """Put the user's CRAWLPROJECT_ settings in the environment, where code that runs without Scrapy reads them."""
    for name, value in project_settings().items() if users_module() else ():
        if str(name).startswith("CRAWLPROJECT_") and value is not None:
            os.environ[str(name)] = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    parser_worker_limit()  # So that a mistake is named before a job is made.


def home_in_environment() -> str | None:
    """Zyte runs a job as `nobody`, who cannot write the image's data folder, and gives it a HOME of its own."""
    home = os.environ.get("CRAWLPROJECT_HOME")
    if home and "SHUB_FIFO_PATH" in os.environ:
        path = Path(home).expanduser().absolute()
        if not os.access(next(filter(os.path.exists, (path, *path.parents))), os.W_OK):
            return str(Path.home() / "crawlproject")
    return home


def parser_worker_limit() -> int | None:
    """From the environment alone, as the workers start before Scrapy's settings are loaded."""
    text = os.environ.get("CRAWLPROJECT_PARSER_WORKERS", "").strip()
    if text and not (text.isdecimal() and len(text) < 3 and int(text) > 0):
        raise InvalidParameterError("CRAWLPROJECT_PARSER_WORKERS: give a whole number from 1 to 99")
    return int(text) if text else None


def chosen(settings: BaseSettings, name: str) -> Any:
    """The value of one of Scrapy's settings if the user has set it, and None if it has Scrapy's default."""
    return settings[name] if settings.getpriority(name) else None


def own_components(settings: Mapping[str, Any], kinds: tuple[str, ...] = _ROW_COMPONENTS) -> dict[str, int | None]:
    """The user's pipelines, middlewares and add-ons with their orders. `settings` may be the environment."""
    if not hasattr(settings, "getdict"):
        return {}
    return {
        path if isinstance(path, str) else f"{path.__module__}.{path.__qualname__}": order
        for name in kinds
        for path, order in settings.getdict(name).items()
    }


def enabled_components(settings: Mapping[str, Any], kinds: tuple[str, ...] = _ROW_COMPONENTS) -> list[str]:
    return [name for name, order in own_components(settings, kinds).items() if order is not None]


def check_project(settings: BaseSettings) -> None:
    """Raises InvalidParameterError, where Scrapy would fail with a traceback once the job had been made."""
    from scrapy.utils.misc import load_object

    for name in ("DOWNLOAD_TIMEOUT", "DOWNLOAD_MAXSIZE", "CONCURRENT_REQUESTS", "RETRY_TIMES"):
        try:
            settings.getfloat(name) if name == "DOWNLOAD_TIMEOUT" else settings.getint(name)
        except (ValueError, TypeError):
            raise InvalidParameterError(f"{name}: must be a number") from None
    for name in (*_ROW_COMPONENTS, "EXTENSIONS"):
        for path, order in settings.getdict(name).items():
            try:
                if order is not None:
                    load_object(path)
            except Exception as error:
                raise InvalidParameterError(f"{name}: cannot load {path}: {type(error).__name__}: {error}") from error


@cache
def _load(module: str) -> ModuleType:
    from scrapy.utils.conf import closest_scrapy_cfg

    # As `scrapy` does in a project's folder.
    sys.path.append(str(Path(config).parent if (config := closest_scrapy_cfg()) else Path.cwd()))
    try:
        return import_module(module)
    except Exception as error:
        raise InvalidParameterError(f"{VARIABLE}: cannot load {module}: {type(error).__name__}: {error}") from error
