import pytest

from crawlproject.store.database import Database
from tests.support.postgres import postgres  # noqa: F401
from tests.support.server import Server, shared_server


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, product):
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgres" else None
    with Database(product.home, url) as database:
        yield database


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with shared_server(tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.fixture
def start_server(product):
    servers = []

    def start(*arguments, **options):
        servers.append(Server(product, *arguments, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.close()
