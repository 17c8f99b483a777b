"""Replies that carry JSON, or stored pages as documents and files."""

from __future__ import annotations

import base64
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import IO, Literal

import orjson
from fastapi import Response
from fastapi.responses import StreamingResponse

from crawlproject.page.media_types import BINARY_KINDS, page_kind
from crawlproject.records.errors import PageNotFoundError
from crawlproject.records.jobs import Job
from crawlproject.records.pages import StoredPage
from crawlproject.service.jobs import export_job
from crawlproject.service.pages.reading import page_at
from crawlproject.service.pages.sources import source_of, source_text
from crawlproject.store.database import Database

ContentName = Literal["markdown", "html", "text", "source", "screenshot", "pdf"]
DownloadName = Literal["jsonl", "json", "csv", "zip", "warc", "markdown", "llms"]

_CONTENT_TYPES = {
    "markdown": "text/markdown",
    "html": "text/html",
    "text": "text/plain",
    "screenshot": "image/png",
    "pdf": "application/pdf",
}
_ENDINGS = {"warc": "warc.gz", "markdown": "markdown.zip", "llms": "llms.zip"}
_FILE_TYPES = {
    ".jsonl": "application/x-ndjson",
    ".json": "application/json",
    ".csv": "text/csv",
    ".zip": "application/zip",
    ".gz": "application/gzip",
}
_FOLDER_FORMATS = ("markdown", "llms")

# Whatever a crawled page holds, a browser runs and loads none of it.
INERT_HEADERS = {"Content-Security-Policy": "sandbox; default-src 'none'", "X-Content-Type-Options": "nosniff"}


def json_reply(
    document: object, status: int = 200, headers: Mapping[str, str] | None = None, media_type: str = "application/json"
) -> Response:
    return Response(orjson.dumps(document), status, headers, media_type)


def content_reply(content: str | bytes, media_type: str, headers: Mapping[str, str] | None = None) -> Response:
    """For anything that came from a crawled site."""
    return Response(content, 200, {**INERT_HEADERS, **(headers or {})}, media_type)


def content_of(database: Database, job: Job, position: int, name: ContentName) -> Response:
    formats = (name,) if name in ("markdown", "html", "text") else ()
    page = page_at(database, job, position, formats, with_response=name == "source")
    if page.response is not None:
        return _source_reply(page)
    if (content := page.row.get(name)) is None:
        raise PageNotFoundError(f"page {position} of job {job.id} has no {name}")
    return content_reply(content if formats else base64.b64decode(content), _CONTENT_TYPES[name])


def download_of(database: Database, job: Job, name: DownloadName, by_page: bool = False) -> Response:
    """The formats that are folders come as ZIP archives."""

    def write(target: Path) -> None:
        if name not in _FOLDER_FORMATS:
            export_job(database, job, target, name, by_page)
            return
        (folder := target.with_name("pages")).mkdir()
        export_job(database, job, folder, name)
        shutil.make_archive(str(target.with_suffix("")), "zip", folder)

    return file_reply(database.home, f"{job.id}.{_ENDINGS.get(name, name)}", write, {"X-Job-Status": job.status})


def file_reply(home: Path, file_name: str, write: Callable[[Path], object], headers: Mapping[str, str]) -> Response:
    """The file is written whole first, so a failure is an error and never a short download. The name must be ours."""
    # The data folder has room for the job, while the system's may be in memory.
    with tempfile.TemporaryDirectory(prefix="download-", dir=home) as folder:
        write(path := Path(folder, file_name))
        file = path.open("rb")
    about_file = {
        "Content-Disposition": f'attachment; filename="{file_name}"',
        "Content-Length": str(os.fstat(file.fileno()).st_size),
    }
    return StreamingResponse(_blocks(file), 200, {**INERT_HEADERS, **about_file, **headers}, _FILE_TYPES[path.suffix])


def _source_reply(page: StoredPage) -> Response:
    kind = page_kind(source := source_of(page))
    if kind in BINARY_KINDS:
        return content_reply(source.body, _CONTENT_TYPES.get(kind or "", "application/octet-stream"))
    return content_reply(source_text(page) or "", _CONTENT_TYPES["html" if kind == "html" else "text"])


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        while block := file.read(2**20):
            yield block
