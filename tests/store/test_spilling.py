"""The collections that move to disk, beside the built-in ones."""

import random
import tracemalloc
from collections import deque

import pytest

from crawlproject.records.errors import StorageError
from crawlproject.store import spilling
from crawlproject.store.spilling import SpillingDict, SpillingQueue


@pytest.fixture(autouse=True)
def little_memory(monkeypatch):
    monkeypatch.setattr(spilling, "MEMORY_ENTRIES", 12)


@pytest.mark.parametrize("keys", [["", "1", "01", "1.0", "é\0"], [b"", b"1", b"\0\xff"]])
def test_the_dict_behaves_like_a_dict(keys):
    chance, ours, theirs = random.Random(1), SpillingDict(), {}
    keys = [first + second + third for first in keys for second in keys for third in keys]
    for _ in range(3000):
        key, some = chance.choice(keys), chance.sample(keys, 5)
        if chance.random() < 0.6:
            ours[key] = theirs[key] = chance.choice([0, 7, "", "7"])
        else:
            assert ours.pop(key) == theirs.pop(key, None)
        assert (ours.get(some[0]), some[1] in ours) == (theirs.get(some[0]), some[1] in theirs)
        assert ours.missing(some) == [key for key in some if key not in theirs]


def test_the_queue_behaves_like_a_deque():
    chance, ours, theirs = random.Random(1), SpillingQueue(), deque()
    for step in range(300):
        items = [(step, number) for number in range(chance.randrange(40))]
        for queue in (ours, theirs):
            queue.extendleft(items) if step % 7 == 0 else queue.extend(items)
        for _ in range(min(len(theirs), chance.randrange(44))):
            assert ours[0] == ours.popleft() == theirs.popleft()
        assert bool(ours) == bool(theirs)


def test_memory_does_not_grow_with_the_entries():
    numbers, queue = SpillingDict(), SpillingQueue()
    tracemalloc.start()
    for number in range(5000):
        numbers[f"{number:0200}"] = number
        queue.append(f"{number:0200}")
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 5000 * 200 / 10


def test_a_full_disk_is_a_storage_error_that_names_the_folder():
    numbers = SpillingDict()
    for number in range(20):
        numbers[str(number)] = number
    numbers._disk.read("PRAGMA max_page_count = 2")
    with pytest.raises(StorageError, match=r"disk is full.*TMPDIR"):
        for number in range(5000):
            numbers[f"{number:0200}"] = number
