import os
import shutil
import tempfile

# Airflow reads these when it is first imported, and would otherwise write to ~/airflow.
_HOME = tempfile.mkdtemp(prefix="tgage-airflow-")
for _name in [name for name in os.environ if name.startswith("AIRFLOW")]:
    del os.environ[_name]
os.environ["AIRFLOW_HOME"] = _HOME


def pytest_unconfigure():
    shutil.rmtree(_HOME, ignore_errors=True)
