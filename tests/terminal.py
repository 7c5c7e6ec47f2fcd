"""The command line as a user meets it: a process of its own, with settings in the environment."""

import io
import os
import subprocess
import sys

import pandas as pd

COMMAND = [sys.executable, "-m", "tgage_jobs"]


class Terminal:
    def __init__(self, **settings):
        variables = {f"TGAGE_{name.upper()}": str(value) for name, value in settings.items()}
        self.environment = os.environ | {"COLUMNS": "200"} | variables

    def run(self, *arguments):
        command = [*COMMAND, *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True)

    def __call__(self, *arguments):
        """What a command that must succeed prints."""
        done = self.run(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def refusal(self, *arguments):
        """The message of a command that must fail, and cleanly."""
        done = self.run(*arguments)
        assert done.returncode != 0, done.stdout
        assert "Traceback" not in done.stderr, done.stderr
        return done.stderr.strip()

    def query(self, text):
        return pd.read_csv(io.StringIO(self("sql", text, "--csv")))
