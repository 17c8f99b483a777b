"""Install the real parts that the tests use: Chromium, tinyproxy, PostgreSQL, PgBouncer, frameworks and the model."""

import base64
import hashlib
import io
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from crawlproject.focus.models.files import model_folder
from tests.support.postgres import postgres_programs

ASSETS = Path(sys.prefix) / "test-assets"
SCRAPEGRAPH_2 = ASSETS / "scrapegraph_py_2"
# Package: version, integrity, the script that is needed, and any style sheet.
NPM_PACKAGES = {
    "axe-core": (
        "4.14.1",
        "sha512-FHfa+lmNjQZfJz1q8wKqIDwC6DExcHt/pkjNQb09a3NPjCKg2rhu5qb2S4r76ASyFNNtuFooJpZe37OgudVGtQ==",
        "axe.min.js",
    ),
    "clusterize.js": (
        "1.0.0",
        "sha512-EEYhO8rOvw9JVaHLgEFdvvg9H6ug/GVl8KgakOoc9hg4FK6xmyYsC4B0Aw/QI6ClPxaGPKBetO+ISvCY8N/uUQ==",
        "clusterize.min.js",
    ),
    "docsify": (
        "4.13.1",
        "sha512-BsDypTBhw0mfslw9kZgAspCMZSM+sUIIDg5K/t1hNLkvbem9h64ZQc71e1IpY+iWsi/KdeqfazDfg52y2Lmm0A==",
        "lib/docsify.min.js",
    ),
    "redoc": (
        "2.5.4",
        "sha512-M6jWhG1qoBnH6TFmzJnstyCZ87HmOY/UzDm78mHiYihEdlV/YcS9ogOo1NlElnJMeLsyxHFe2yFc4sNjHTrABQ==",
        "bundles/redoc.standalone.js",
    ),
    "swagger-ui-dist": (
        "5.36.0",
        "sha512-Lt6/Kb0gXmLdiabLhvso4VdJP9V7qJWB0zh0gzeXUV3+CMOTzMmvpJRSXN7EAjfwixwmoi9ezDbLHiexC7lA9A==",
        "swagger-ui-bundle.js",
    ),
    "tabulator-tables": (
        "6.5.3",
        "sha512-nJ2QaqZzQvd9B4rf4LBnRxfb6sSqA/BX2OsXnSJ2d8k21oXDSTtFtOUrDap04a/6BDGivC/MByCxy43ugadJIg==",
        "dist/js/tabulator.min.js",
        "dist/css/tabulator.min.css",
    ),
    "vanilla-cookieconsent": (
        "3.1.0",
        "sha512-/McNRtm/3IXzb9dhqMIcbquoU45SzbN2VB+To4jxEPqMmp7uVniP6BhGLjU8MC7ZCDsNQVOp27fhQTM/ruIXAA==",
        "dist/cookieconsent.umd.js",
        "dist/cookieconsent.css",
    ),
    "vue": (
        "3.5.49",
        "sha512-J23BSeA2HLRetLV4H2Ed+fsR69h4OO519Nw12apESkst9B08fyK43p2keKD7yrXaPvvlezfi3IGm7xHi2d9aRw==",
        "dist/vue.global.prod.js",
    ),
    "vue-router": (
        "4.6.5",
        "sha512-HBoGqixpB2ej1kI17NotdOatUdKIsi3yfOQ5vhwAhcoHk90+JtwtIy7MEeOqdPi1+npmQVMEu5F+Hvw+3TU48w==",
        "dist/vue-router.global.prod.js",
    ),
}


def npm_script(name):
    return ASSETS / f"{name}-{NPM_PACKAGES[name][0]}.js"


def npm_style(name):
    return npm_script(name).with_suffix(".css")


def install_programs():
    found = {
        "chromium": shutil.which("chromium") or shutil.which("google-chrome"),
        # Both kinds of browser are tested; `stealth` takes the full one.
        "chromium-headless-shell": shutil.which("chromium-headless-shell") or shutil.which("chrome-headless-shell"),
        "tinyproxy-bin": shutil.which("tinyproxy"),
        "postgresql": postgres_programs(),
        "pgbouncer": shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer"),
    }
    missing = [package for package, path in found.items() if not path]
    if not missing:
        return
    if not shutil.which("apt-get"):
        sys.exit(f"The tests need {' and '.join(missing)} on the PATH. Install them, and run this again.")
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, "install", "-y", "--no-install-recommends", *missing], check=True, stdout=subprocess.DEVNULL)


def fetch_npm_scripts():
    registry = os.environ.get("npm_config_registry", "https://registry.npmjs.org").rstrip("/")  # noqa: SIM112
    ASSETS.mkdir(exist_ok=True)
    for name, (version, integrity, *members) in NPM_PACKAGES.items():
        targets = dict(zip(members, (npm_script(name), npm_style(name)), strict=False))
        if all(target.exists() for target in targets.values()):
            continue
        with urllib.request.urlopen(f"{registry}/{name}/-/{name}-{version}.tgz", timeout=60) as response:
            archive = response.read()
        if "sha512-" + base64.b64encode(hashlib.sha512(archive).digest()).decode() != integrity:
            sys.exit(f"{name} {version} from npm does not match its recorded checksum.")
        with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
            for member, target in targets.items():
                target.write_bytes(tar.extractfile(f"package/{member}").read())


def fetch_scrapegraph_2():
    """Under another name, as version 1 is installed too. It needs Python 3.12 only for the `[T]` of a few methods."""
    if SCRAPEGRAPH_2.exists():
        return
    with tempfile.TemporaryDirectory() as folder:
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "--target", folder]
        subprocess.run([*install, "--ignore-requires-python", "scrapegraph-py==2.3.1"], check=True)
        package = Path(folder, "scrapegraph_py")
        for source in package.glob("*.py"):
            source.write_text(re.sub(r"(def \w+)\[T\]", r"\1", source.read_text()))
        shutil.copytree(package, SCRAPEGRAPH_2)


if __name__ == "__main__":
    with ThreadPoolExecutor() as threads:
        steps = (install_programs, fetch_npm_scripts, fetch_scrapegraph_2, model_folder)
        for step in [threads.submit(step) for step in steps]:
            step.result()
