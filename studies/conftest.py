"""Long studies, on the same data and databases as the quick checks."""

from validation.conftest import *  # noqa: F403
from validation.conftest import _isolated_environment, _model_url  # noqa: F401
