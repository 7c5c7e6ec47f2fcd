from hypothesis import given
from hypothesis import strategies as st

from tgage_jobs.warehouse.shards import divide


@given(st.dictionaries(st.text(), st.integers(1, 3000), min_size=1), st.integers(1, 8))
def test_each_facility_is_in_one_shard_and_the_shards_are_even(sizes, most):
    shards = divide(sizes, most)
    loads = [sum(sizes[name] for name in shard) for shard in shards]
    assert sorted(name for shard in shards for name in shard) == sorted(sizes)
    assert len(shards) <= most
    assert min(loads) > 0
    assert max(loads) - min(loads) <= max(sizes.values())
