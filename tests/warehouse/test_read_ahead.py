import threading

import pytest

from tgage_jobs.warehouse.read_ahead import read_ahead


def test_parts_come_in_order_though_the_second_is_read_first():
    second_is_read = threading.Event()

    def read(part):
        if part == 0:
            assert second_is_read.wait(60)
        second_is_read.set()
        return part * 10

    with read_ahead(read, range(5)) as found:
        assert list(found) == [0, 10, 20, 30, 40]


def test_a_fault_comes_in_its_turn_and_stops_the_reading():
    asked, given, threads = [], [], threading.active_count()

    def read(part):
        asked.append(part)
        return 6 // (2 - part)

    with pytest.raises(ZeroDivisionError), read_ahead(read, range(100)) as found:
        given.extend(found)
    assert given == [3, 6]
    assert max(asked) <= 4
    assert threading.active_count() == threads
