"""Stores fitted models, as JSON and safetensors."""

import hashlib
import json
from typing import Any

import numpy as np
import safetensors.numpy
from psycopg.types.json import Jsonb

from tgage_jobs.clocks.interface import Clock, Stored
from tgage_jobs.errors import DamagedModelError
from tgage_jobs.warehouse.connections import Connection


def save(connection: Connection, run_id: int, clock: Clock, record: dict[str, Any]) -> None:
    """A retry that finds the run's model already there leaves it."""
    stored = clock.stored()
    spec = json.dumps(stored.spec, allow_nan=False)
    # safetensors writes an array's buffer as it lies in memory, whatever its strides.
    arrays = safetensors.numpy.save(
        {name: np.array(array, order="C") for name, array in stored.arrays.items()}
    )
    connection.execute(
        "INSERT INTO tgage_store.model (run_id, clock, backbone, record, spec, arrays, sha256)"
        " VALUES (%s, %s, %s, %s, %s, %s, %s) ON CONFLICT DO NOTHING",
        [run_id, clock.name, clock.backbone_name, Jsonb(record), spec, arrays, _sum(spec, arrays)],
    )


def read(connection: Connection, model_id: int) -> Stored:
    [(spec, arrays, checksum)] = connection.execute(
        "SELECT spec::text, arrays, sha256 FROM tgage_store.model WHERE model_id = %s",
        [model_id],
        binary=True,
    ).fetchall()
    if _sum(spec, arrays) != checksum:
        raise DamagedModelError(
            f"Model {model_id} is damaged: it no longer matches its checksum. "
            "Restore it from a backup, or run `tgage models rollback` or `tgage refit`."
        )
    return Stored(json.loads(spec), safetensors.numpy.load(arrays))


def _sum(spec: str, arrays: bytes) -> str:
    return hashlib.sha256(spec.encode() + arrays).hexdigest()
