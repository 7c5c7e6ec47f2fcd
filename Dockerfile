# One image for every Airflow service. The GPU worker's is the same with torch's CUDA build.
FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends curl \
    && rm -rf /var/lib/apt/lists/*

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
WORKDIR /usr/src/tgage

# By itself and first: it is the largest layer, and the default build brings 3 GB of CUDA.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
COPY constraints.txt ./
RUN pip install --constraint constraints.txt --no-deps --index-url "$TORCH_INDEX" torch

COPY . .
# The umask of the checkout must not hide the DAGs from the account below.
RUN chmod -R a+rX . && pip install --constraint constraints.txt ".[airflow]"

# A new named volume takes the owner and mode of the folder that it covers.
RUN useradd --uid 50000 --create-home airflow \
    && install --directory --owner airflow --mode 700 /opt/airflow /opt/airflow/logs /var/lib/tgage
ENV AIRFLOW_HOME=/opt/airflow \
    AIRFLOW__CORE__DAGS_FOLDER=/usr/src/tgage/dags \
    TGAGE_HOME=/var/lib/tgage \
    TABPFN_MODEL_CACHE_DIR=/var/lib/tgage/weights
USER airflow
WORKDIR /opt/airflow
CMD ["tgage", "--help"]
