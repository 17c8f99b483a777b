"""The commands of "Back up and upgrade", run as they are written on the store of an earlier release."""

import json

from crawlproject.store.database import Database
from tests.docs.test_how_tos import follow
from tests.store.samples import contents
from tests.store.test_formats import as_far_as, restore_sample


def test_backing_up_and_upgrading(product, postgres, tmp_path, request):
    restore_sample(1, "sqlite", tmp_path, request)
    url = postgres.new_database()
    replacements = {
        "/srv/crawls": str(tmp_path / "crawls"),
        "postgresql://user:password@host/database": f"'{url}'",
        "git pull && make install": "",
    }
    follow(product, "docs/backups.md", replacements)
    kept = json.loads((tmp_path / "contents.json").read_text())
    for home, server in (("home", None), ("crawls", None), ("before-upgrade", None), ("home", url)):
        with Database(tmp_path / home, server) as database:
            assert as_far_as(kept, contents(database)) == kept
