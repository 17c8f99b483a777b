import pytest

from tests.support.postgres import postgres  # noqa: F401
from tests.walls.shop import Shop


@pytest.fixture
def open_shop():
    shops = []

    def start(*arguments, **options):
        shops.append(Shop(*arguments, **options))
        return shops[-1]

    yield start
    for shop in shops:
        shop.close()


@pytest.fixture
def shop(open_shop):
    return open_shop()
