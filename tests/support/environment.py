"""What the tests must not inherit from the machine that runs them."""

import os
import re

# With a proxy, requests would leave loopback. With the product's settings, tests would write to a real store.
_FOREIGN = re.compile(
    r"(?i:\w+_proxy)|\w+_CA_BUNDLE|SSL_CERT_(FILE|DIR)|SCRAPY_SETTINGS_MODULE|CRAWLPROJECT_(?!TEST_)\w+"
)


def clean_environment():
    return {name: value for name, value in os.environ.items() if not _FOREIGN.fullmatch(name)}


def forget_machine_settings():
    for name in os.environ.keys() - clean_environment().keys():
        del os.environ[name]
