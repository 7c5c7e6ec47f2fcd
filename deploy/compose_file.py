"""Reads the services' commands and environment from docker-compose.yml."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[1]

_VARIABLE = re.compile(r"\$\$|\$\{(?P<name>\w+)(?::-(?P<default>[^}]*)|:\?[^}]*)?\}")


@dataclass(frozen=True)
class Service:
    command: list[str]
    environment: dict[str, str]


def read_service(name: str, variables: Mapping[str, str]) -> Service:
    def filled(text: str) -> str:
        return _VARIABLE.sub(lambda found: _value(found, variables), text)

    service = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"][name]
    command = service["command"]
    return Service(
        shlex.split(filled(command)) if isinstance(command, str) else list(map(filled, command)),
        {key: filled(value) for key, value in service["environment"].items()},
    )


def _value(found: re.Match[str], variables: Mapping[str, str]) -> str:
    if found["name"] is None:
        return "$"
    if found["default"] is None:
        return variables[found["name"]]
    return variables.get(found["name"]) or found["default"]
