"""The scrape command: one page, from the web or from a file."""

from __future__ import annotations

import base64
import os
import sys
from pathlib import Path
from typing import Any, get_args

import orjson

from crawlproject.cli.outputs import STDOUT, beside_if_filled, output_path
from crawlproject.cli.parser import Parser
from crawlproject.cli.spec_flags import add_spec_flags, read_with_spec_flags
from crawlproject.model.arguments import parameters_from_arguments
from crawlproject.model.errors import CrawlFailedError, InvalidParameterError
from crawlproject.model.extraction import ERROR_KEY, NO_MODEL_NOTE
from crawlproject.model.fetching import PictureFormat
from crawlproject.model.jobs import Outputs
from crawlproject.model.one_page import NO_ADDRESS, one_page_spec
from crawlproject.model.pages import Row
from crawlproject.model.parameter_groups import ONE_PAGE_PARAMETERS
from crawlproject.model.terminal import printable
from crawlproject.service.launch import create_job, nothing_to_scrape, run_job
from crawlproject.store.database import Database
from crawlproject.store.files import ReplacingFile
from crawlproject.store.outputs import check_writable
from crawlproject.store.results import Results

_FILE_ENDINGS = (".html", ".htm", ".xhtml", ".pdf", ".txt")
_CONTENT_TYPES = {".md": "text/markdown", ".markdown": "text/markdown", ".txt": "text/plain", ".pdf": "application/pdf"}
_MAX_FILE_BYTES = 50 * 2**20
_TEXT_FORMATS = ("markdown", "text", "html")
_BINARY_FORMATS = get_args(PictureFormat)


def scrape_command(parser: Parser, arguments: list[str]) -> int:
    parser.add_argument("page", metavar="URL|FILE", help="a web address, a local file, or - for standard input")
    parser.add_argument("-o", "--output", metavar="FILE", help="write there; .json and .jsonl imply --json")
    parser.add_argument("--base-url", metavar="URL", help="where a file came from, to make its links absolute")
    parser.add_json_switch()
    parser.add_allow_net()
    add_spec_flags(parser, ONE_PAGE_PARAMETERS)
    options, given = read_with_spec_flags(parser, arguments)
    parameters = parameters_from_arguments(given)
    output = output_path(options.output)
    check_writable(output)
    shortfall = None
    if _names_file(options.page):
        row = _convert_file(options.page, options.base_url, parameters)
    elif options.base_url is not None:
        parser.error("--base-url is for a file; a web page's links follow from its own address")
    else:
        row, shortfall = _fetch(options.page, parameters, options.allow_net)
    data = _as_written(row, output, options.json)
    with ReplacingFile(beside_if_filled(output) if shortfall or ERROR_KEY in row else output) as written:
        written.file.write(data)
    if parameters.get("prompt") and not os.environ.get("CRAWLPROJECT_LLM_URL"):
        print(NO_MODEL_NOTE, file=sys.stderr)
    if error := row.get(ERROR_KEY):
        print(printable(f"The data is unfinished ({error['code']}: {error['detail']})."), file=sys.stderr)
    if shortfall:
        print(printable(f"The page could be loaded only in part: {shortfall}."), file=sys.stderr)
    return 3 if error or shortfall else 0


def _as_written(row: Row, output: Path, as_json: bool) -> bytes:
    """A row with one format and no data is written as that format alone, where the output can hold it."""
    formats = [name for name in (*_TEXT_FORMATS, *_BINARY_FORMATS, "links", "chunks") if name in row]
    wants_row = as_json or output.suffix in (".json", ".jsonl") or "data" in row
    only = formats[0] if len(formats) == 1 and not wants_row else ""
    if only in _TEXT_FORMATS:
        text = row[only].rstrip("\n") + "\n"
        return (printable(text) if output == Path(STDOUT) and sys.stdout.isatty() else text).encode()
    if only in _BINARY_FORMATS and output.suffix.lower() in (".png", ".pdf") and row[only]:
        return base64.b64decode(row[only])
    return orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE)


def _names_file(text: str) -> bool:
    if text.startswith(("/", "./", "../")) or text == "-" or os.path.isfile(text):  # noqa: PTH113 (Path raises on long names)
        return True
    return "://" not in text and "." not in text.rpartition("/")[0] and text.lower().endswith(_FILE_ENDINGS)


def _read_file(name: str) -> bytes:
    try:
        with Path("/dev/stdin" if name == "-" else name).open("rb") as file:
            body = file.read(_MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InvalidParameterError(f"file: cannot read {name}: {error.strerror}") from None
    if len(body) > _MAX_FILE_BYTES:
        raise InvalidParameterError(f"file: {name} is over the limit of {_MAX_FILE_BYTES:,} bytes")
    if not body.strip():
        raise InvalidParameterError(f"file: {name} is empty")
    return body


def _convert_file(name: str, base_url: str | None, parameters: dict[str, Any]) -> Row:
    from crawlproject.content.convert import convert

    spec = one_page_spec({**parameters, "url": NO_ADDRESS})
    if spec.renders_all:
        raise InvalidParameterError("render: a file is converted as it is; serve it and give its URL to render it")
    options = spec.content_options
    body = _read_file(name)
    content_type = _CONTENT_TYPES.get(Path(name).suffix.lower(), "")
    page = convert(
        body,
        base_url,
        content_type=content_type,
        formats=options.formats,
        main_content=options.main_content,
        markdown_engine=options.markdown_engine,
        chunk_size=options.chunk_size,
    )
    row = {name: getattr(page, name) for name in ("url", "title", "metadata", *options.formats)}
    if spec.extracts:
        from crawlproject.service.extracting import extract_from_body

        row |= extract_from_body(body, base_url, content_type, spec)
    return row


def _fetch(url: str, parameters: dict[str, Any], allow_net: list[str]) -> tuple[Row, str | None]:
    """The row, and why it may lack some of the page."""
    spec = one_page_spec({**parameters, "url": url})
    database = Database()
    rows: list[Row] = []
    run = run_job(database, create_job(database, spec, Outputs(), allow_net), spec, rows.append, is_quiet=True)
    if run.was_interrupted_by_keyboard:
        raise KeyboardInterrupt
    if run.job.error_code:
        raise CrawlFailedError(run.job.error_code, run.job.error_detail or "")
    if not rows:
        raise nothing_to_scrape(url)
    if not run.job.progress.partial:
        return rows[0], None
    with database.reopened() as reopened:
        return rows[0], Results(reopened, run.job).partial_records()[0].detail
