import pytest

from tests.support.environment import forget_machine_settings
from tests.support.product import Product
from tests.support.sites import Site


def pytest_configure():
    forget_machine_settings()


@pytest.fixture
def serve():
    sites = []

    def start(*arguments, **options):
        sites.append(Site(*arguments, **options))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture
def product(tmp_path):
    product = Product(tmp_path)
    yield product
    product.close()


def pytest_make_parametrize_id(val, argname):
    """Packed bytes hold the time, and every test process must come to the same names."""
    return argname if isinstance(val, bytes) else None
