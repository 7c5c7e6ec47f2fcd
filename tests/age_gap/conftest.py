import pytest

from tests.age_gap.cohorts import QUICK
from tgage_jobs.clocks.age_gap.presets import PRESETS


@pytest.fixture(scope="module")
def quick_preset():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(PRESETS, "small", QUICK)
        yield
