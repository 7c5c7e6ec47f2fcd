BIN := .venv/bin
EXTRAS := airflow,baselines,dev
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: demo test validate lint test-wheel setup postgres chromium pin

demo: .venv/runnable postgres
	$(BIN)/tgage demo

test: setup chromium
	$(PYTEST) tests --ignore tests/airflow

# Needs the survey data and the exports in ../shared.
validate: setup
	$(PYTEST) validation

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/sqlfluff lint --processes 0 .

# Installs a wheel where the checkout cannot help it, and runs the demo.
test-wheel: setup
	sh scripts/test_wheel.sh

setup: .venv/installed postgres

.venv/runnable: pyproject.toml constraints.txt
	@sh scripts/make_environment.sh .venv --editable .
	@touch $@

.venv/installed: pyproject.toml constraints.txt
	@sh scripts/make_environment.sh .venv --editable ".[$(EXTRAS)]"
	@touch $@ .venv/runnable

postgres:
	@command -v initdb > /dev/null || find /usr/lib/postgresql /usr/pgsql-* -name initdb 2> /dev/null \
		| grep -q . || sh scripts/system_package.sh postgresql postgresql-server postgresql

# The tests open the report's pages in it. CHROMIUM names one that is not on the PATH.
chromium:
	@{ test -n "$$CHROMIUM" || command -v chromium || command -v chromium-browser \
		|| command -v google-chrome; } > /dev/null \
		|| sh scripts/system_package.sh chromium chromium chromium

pin:
	sh scripts/pin.sh

-include deploy/airflow.mk
-include studies/studies.mk
-include benchmarks/bench.mk
