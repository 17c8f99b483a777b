"""Stores of each format, as the version that had it wrote them.

`python -m tests.store.samples` adds the current format's. Never write a released format's again.
"""

import json
import subprocess
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

from crawlproject.report.listing import report_data
from crawlproject.service.pages.reading import stored_pages
from crawlproject.service.preparing import preparation_status
from crawlproject.service.schedules import schedule_data
from crawlproject.store.backends.schema import FORMAT_VERSION
from crawlproject.store.database import Database
from crawlproject.store.jobs.job_store import JobStore
from crawlproject.store.jobs.schedules import ScheduleStore
from crawlproject.store.pages.results import Results
from crawlproject.store.secrets import unseal
from crawlproject.webhooks.log import deliveries
from tests.support.postgres import Cluster, postgres_programs
from tests.support.product import Product, wait_until
from tests.support.sites import Site, page
from tests.webhooks.receivers import Receiver

FOLDER = Path(__file__).with_name("formats")


def contents(database):
    """All that a user can get back from the store."""
    jobs = [
        {
            "report": report_data(job, Results(database, job)),
            "pages": [
                [row, got and got.body.decode()] for row, got, _ in stored_pages(database, job, with_response=True)
            ],
            "secrets": job.secrets and unseal(database.home, job.secrets),
            "deliveries": [[delivery.event_id, delivery.state] for delivery in deliveries(database, job)],
        }
        for job in JobStore(database).newest(100)
    ]
    sites = [path.stem.replace("_", ":") for path in sorted(database.home.glob("extractors/*.yaml"))]
    return {
        "jobs": jobs,
        "schedules": [schedule_data(database, each) for each in ScheduleStore(database).all()],
        "extractors": [preparation_status(database.home, site)["roles"] for site in sites],
    }


def kettle(price):
    return page("Kettle", body=f"<table><tr><th>Price</th><td>${price}</td></tr></table>")


def fill(product):
    routes = {
        "/": page("Shop", "/kettle", "/teapot", "/gone", "/private/a"),
        "/kettle": kettle(35),
        "/teapot": page("Tea"),
    }
    with closing(Site(routes)) as site, closing(Receiver()) as receiver:
        job = {"exclude": "/private/", "schema": {"price": "number"}, "cookies": "session=sample", "since": "last"}
        product.crawl(site.url(), webhook=receiver.url, **job)
        routes |= {"/kettle": kettle(36), "/teapot": None}
        product.crawl(site.url(), **job)
        # The runs before the last are archived, and this page's versions are stored as deltas.
        for token in "ab":
            routes["/kettle"] = kettle(36).replace("</head>", f'<meta name="token" content="{token}"></head>')
            product.crawl(site.url(), **job)
        product.run("extract", "last", "--selectors", '{"name": "h1"}')
        product.crawl(site.url(), max_pages=1, formats="chunks", idempotency_key="sample")
        product.run("prepare", "127.0.0.1", site.url("/kettle"), "--schema", '{"price": "number"}')
        product.run("schedule", "add", site.url(), "--cron", "@yearly", "--name", "sample")
        product.run("schedule", "run", "sample")
        server = product.start("serve", "--port", 0)
        wait_until(lambda: product.report()["status"] == "completed")
        server.terminate()
        server.wait()
        interrupt_a_crawl(product, site)


def interrupt_a_crawl(product, site):
    crawl = product.start("crawl", site.url(), "--delay", 5, "--cookies", "session=sample")
    wait_until(lambda: (report := product.report())["status"] == "running" and report["coverage"]["pages_fetched"], 60)
    crawl.kill()
    wait_until(lambda: product.report()["status"] == "interrupted")


def write_sample(engine, url):
    with tempfile.TemporaryDirectory() as folder:
        product = Product(Path(folder))
        product.environment["CRAWLPROJECT_DATABASE_URL"] = url or ""
        fill(product)
        with Database(product.home, url) as database:
            (product.folder / "contents.json").write_text(json.dumps(contents(database)))
        if url:
            dump = [postgres_programs() / "pg_dump", "--inserts", "--no-owner", "-f", product.folder / "dump.sql", url]
            subprocess.run(dump, check=True)
        with tarfile.open(FOLDER / f"{FORMAT_VERSION}-{engine}.tar.xz", "x:xz") as archive:
            archive.add(folder, ".")


if __name__ == "__main__":
    write_sample("sqlite", None)
    with closing(Cluster()) as cluster:
        write_sample("postgres", cluster.new_database())
