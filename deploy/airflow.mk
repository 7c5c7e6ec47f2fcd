.PHONY: airflow test-airflow compose-config redis compose

airflow: setup redis
	@exec $(BIN)/python -m deploy.run_local

test-airflow: setup redis compose-config
	OMP_NUM_THREADS=1 $(BIN)/pytest tests/airflow

# In a folder of its own, so that your .env is neither needed nor touched.
compose-config: compose
	@set -e; folder=$$(mktemp -d); trap 'rm -r "$$folder"' EXIT; \
	cp docker-compose.yml "$$folder"; python3 deploy/env_file.py "$$folder/.env" > /dev/null; \
	compose=$$(command -v docker-compose || echo docker compose); \
	cd "$$folder"; $$compose --profile gpu --profile demo config --quiet; \
	echo "docker-compose.yml is valid."

redis:
	@command -v redis-server > /dev/null || sh scripts/system_package.sh redis-server redis redis

compose:
	@command -v docker-compose > /dev/null || docker compose version > /dev/null 2>&1 \
		|| sh scripts/system_package.sh docker-compose docker-compose docker-compose
