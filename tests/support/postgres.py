"""A throw-away PostgreSQL cluster, reached through a socket in its own folder."""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest

from tests.support.product import wait_until

PASSWORD = "open-sesame"
NOBODY = 65534


def postgres_programs():
    """The folder of the newest server that is installed, or None."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = found[-1] if found else shutil.which("initdb")
    return initdb and Path(initdb).resolve().parent


def as_nobody(reads_all=False):
    """What to put before a command. PostgreSQL refuses to run as root. `reads_all` is for a Python in root's home."""
    if os.geteuid() != 0:
        return []
    if Path("/proc/self/uid_map").read_text().split()[2] == "1":
        # Root only in a user namespace, which has no other user to become.
        return ["unshare", f"--map-user={NOBODY}", f"--map-group={NOBODY}"]
    reading = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"] if reads_all else []
    return ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", *reading]


class Cluster:
    """It sorts text as English does, as most real servers do, and not by bytes."""

    def __init__(self, fsync=False):
        self._programs = postgres_programs()
        assert self._programs, "PostgreSQL is not installed; run: python -m tests.support.provision"
        self._user = as_nobody()
        self._fsync = "on" if fsync else "off"
        self._names = (f"store{number}" for number in itertools.count())
        self.folder = Path(tempfile.mkdtemp(prefix="pg", dir="/tmp"))
        if self._user[:1] == ["setpriv"]:
            os.chown(self.folder, NOBODY, NOBODY)
        options = "-D data -U crawler -A trust -E UTF8 --no-sync --locale=C --locale-provider=icu --icu-locale=en"
        command = [*self._user, self._programs / "initdb", *options.split()]
        subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)
        self.start()

    def url(self, database):
        return f"postgresql://crawler:{PASSWORD}@/{database}?host={self.folder}"

    def new_database(self):
        """The URL of an empty one."""
        name = next(self._names)
        self.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def execute(self, sql):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(sql)

    def start(self):
        options = ["-D", "data", "-k", self.folder, "-c", "listen_addresses=", "-c", f"fsync={self._fsync}"]
        with (self.folder / "log").open("a") as log:
            command = [*self._user, self._programs / "postgres", *options]
            self.process = subprocess.Popen(command, cwd=self.folder, stderr=log, stdin=subprocess.DEVNULL)
        wait_until(self._answers)

    def stop(self, crashes=False):
        self.process.send_signal(signal.SIGQUIT if crashes else signal.SIGINT)
        self.process.wait()

    def restart(self):
        self.stop()
        self.start()

    def close(self):
        self.stop(crashes=True)
        shutil.rmtree(self.folder)

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        try:
            self.execute("SELECT")
        except psycopg.OperationalError:
            return False
        return True


_cluster = None


@pytest.fixture(scope="session")
def postgres(request):
    """One cluster, however many conftest files import this."""
    global _cluster
    if _cluster is None:
        _cluster = Cluster()
        request.config.add_cleanup(_cluster.close)
    return _cluster
