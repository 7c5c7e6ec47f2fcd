# TGAge on Airflow 3 and Celery. See docs/deployment.md.
#
#   python3 deploy/env_file.py     once: writes .env, with new secrets
#   docker compose up -d --build   add --profile gpu before `up` for the GPU worker
#
# `make airflow` and tests/airflow run these same commands, with this environment, without Docker.

x-airflow: &airflow
  image: tgage:cpu
  pull_policy: never
  init: true
  # Any TGAGE_* setting in .env reaches every service.
  env_file: .env
  environment:
    AIRFLOW__API__INSTANCE_NAME: TGAge
    AIRFLOW__API__SECRET_KEY: ${AIRFLOW_SESSION_SECRET:?run python3 deploy/env_file.py}
    AIRFLOW__API_AUTH__JWT_SECRET: ${AIRFLOW_JWT_SECRET:?run python3 deploy/env_file.py}
    AIRFLOW__CELERY__BROKER_URL: redis://:${REDIS_PASSWORD:?run python3 deploy/env_file.py}@redis:6379/0
    # A worker imports these once. Otherwise each shard would spend seconds on it.
    AIRFLOW__CELERY__EXTRA_CELERY_CONFIG: '{"include": ["great_expectations", "tgage_jobs.jobs.score"]}'
    AIRFLOW__CELERY__SYNC_PARALLELISM: "1"
    # Redis hands out again a task that has run for longer than this.
    AIRFLOW__CELERY_BROKER_TRANSPORT_OPTIONS__VISIBILITY_TIMEOUT: "86400"
    # Airflow's default keeps passwords in plain text.
    AIRFLOW__CORE__AUTH_MANAGER: airflow.providers.fab.auth_manager.fab_auth_manager.FabAuthManager
    AIRFLOW__CORE__DEFAULT_TIMEZONE: ${TGAGE_TIMEZONE:-UTC}
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
    AIRFLOW__CORE__EXECUTOR: CeleryExecutor
    AIRFLOW__CORE__FERNET_KEY: ${AIRFLOW_FERNET_KEY:?run python3 deploy/env_file.py}
    AIRFLOW__CORE__LOAD_EXAMPLES: "false"
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg://airflow:${AIRFLOW_DB_PASSWORD:?run python3 deploy/env_file.py}@postgres:5432/airflow
    AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL: "300"
    AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT: "120"
    # Shards wait their turn in the queue, and the default would fail them after ten minutes.
    AIRFLOW__SCHEDULER__TASK_QUEUED_TIMEOUT: "3600"
    TGAGE_DATABASE_URL: postgresql://tgage:${RESULTS_DB_PASSWORD:?run python3 deploy/env_file.py}@postgres:5432/tgage
    TGAGE_GPU_QUEUE: gpu
    # The superuser's, which env_file would otherwise hand to every service.
    POSTGRES_PASSWORD: ""
  volumes:
    - logs:/opt/airflow/logs
    - home:/var/lib/tgage
    - ./site:/site:ro
  logging: &logging
    driver: local

x-after-init: &after-init
  restart: unless-stopped
  depends_on:
    init: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-worker: &worker
  restart: unless-stopped
  # Lets a running shard finish.
  stop_grace_period: 5m
  depends_on:
    api-server: {condition: service_healthy}
  healthcheck:
    test:
      - CMD-SHELL
      - celery --app airflow.providers.celery.executors.celery_executor.app inspect ping --timeout 20 --destination "celery@$$(hostname)"
    interval: 120s
    timeout: 60s
    retries: 3
    start_period: 120s

x-often: &often
  interval: 10s
  timeout: 10s
  retries: 12

x-seldom: &seldom
  interval: 60s
  timeout: 60s
  retries: 3
  start_period: 120s

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    # Statements and error messages quote residents' values, so they stay out of the log.
    command: >-
      postgres -c shared_buffers=1GB -c max_wal_size=4GB -c max_connections=200
      -c random_page_cost=1.1
      -c log_min_messages=fatal -c log_min_error_statement=panic -c log_error_verbosity=terse
    shm_size: 1gb
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run python3 deploy/env_file.py}
      AIRFLOW_DB_PASSWORD: ${AIRFLOW_DB_PASSWORD:?run python3 deploy/env_file.py}
      RESULTS_DB_PASSWORD: ${RESULTS_DB_PASSWORD:?run python3 deploy/env_file.py}
    ports:
      - 127.0.0.1:${POSTGRES_PORT:-5433}:5432
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./deploy/databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
    logging: *logging
    healthcheck:
      <<: *often
      # Over TCP: while it makes the databases, the server listens on its socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1]

  redis:
    image: redis:7.2
    restart: unless-stopped
    command: [redis-server, --requirepass, "${REDIS_PASSWORD}", --appendonly, "yes"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    volumes:
      - redis:/data
    logging: *logging
    healthcheck:
      <<: *often
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]

  # Runs at each start: creates or upgrades both schemas, and adds the first login.
  init:
    <<: *airflow
    build: .
    depends_on:
      postgres: {condition: service_healthy}
    command:
      - bash
      - -ec
      - |
        airflow db migrate
        printf '%s\n' "$$AIRFLOW_ADMIN_PASSWORD" "$$AIRFLOW_ADMIN_PASSWORD" | airflow users create \
          --username admin --role Admin --firstname TGAge --lastname Admin --email admin@localhost
        tgage migrate

  api-server:
    <<: [*airflow, *after-init]
    command: [airflow, api-server]
    ports:
      - 127.0.0.1:${AIRFLOW_PORT:-8080}:8080
    healthcheck:
      <<: *often
      start_period: 120s
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8080/api/v2/monitor/health"]

  scheduler:
    <<: [*airflow, *after-init]
    command: [airflow, scheduler, --skip-serve-logs]
    healthcheck:
      <<: *seldom
      test: [CMD, airflow, jobs, check, --job-type, SchedulerJob, --local]

  dag-processor:
    <<: [*airflow, *after-init]
    command: [airflow, dag-processor]
    healthcheck:
      <<: *seldom
      test: [CMD, airflow, jobs, check, --job-type, DagProcessorJob, --local]

  worker:
    <<: [*airflow, *worker]
    command: airflow celery worker --queues default --concurrency ${WORKER_SLOTS:-2} --skip-serve-logs

  # Without it, the GPU queue's steps run on the worker above.
  gpu-worker:
    <<: [*airflow, *worker]
    profiles: [gpu]
    image: tgage:gpu
    build:
      context: .
      args:
        TORCH_INDEX: https://pypi.org/simple
    # Two slots, so that a night need not wait for a fit.
    command: airflow celery worker --queues gpu --concurrency 2 --skip-serve-logs
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}

  # Makes a synthetic operator. It refuses to touch real records.
  demo:
    <<: *airflow
    profiles: [demo]
    depends_on:
      init: {condition: service_completed_successfully}
    command: [tgage, demo]

volumes:
  postgres:
  redis:
  logs:
  home:
