import pytest

from tests.data_jobs.scripted import Endpoint


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, product):
    """For the tests that extract in this process."""
    monkeypatch.setenv("CRAWLPROJECT_HOME", str(product.home))


@pytest.fixture
def model(product, monkeypatch):
    """Starts a scripted endpoint, and sets it as the model of the product and of this process."""
    endpoints = []

    def start(script):
        endpoints.append(endpoint := Endpoint(script))
        product.environment |= endpoint.environment
        for name, value in endpoint.environment.items():
            monkeypatch.setenv(name, value)
        return endpoint

    yield start
    for endpoint in endpoints:
        endpoint.close()
