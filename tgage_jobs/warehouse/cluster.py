"""The private Postgres cluster, for when no TGAGE_DATABASE_URL is set."""

import hashlib
import os
import pwd
import shutil
import subprocess
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock

from tgage_jobs.errors import TGAgeError

_CONFIGURATION = """
listen_addresses = ''
unix_socket_permissions = 0700
shared_buffers = 256MB
max_wal_size = 4GB
maintenance_work_mem = 256MB
random_page_cost = 1.1
# Statements and error messages quote residents' values.
log_min_messages = fatal
log_min_error_statement = panic
log_error_verbosity = terse
"""


class PrivateCluster:
    """Trusts whoever can reach its socket, which lies in a folder that only its owner can enter."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._data = home / "postgres"
        self._owner = _unprivileged_user() if os.geteuid() == 0 else None
        # Not under the home: a socket's path is limited to about 100 bytes.
        self._sockets = Path("/tmp") / f"tgage-{hashlib.sha256(bytes(home)).hexdigest()[:16]}"

    def start(self) -> str:
        """Create and start the cluster where need be, and return its URL."""
        try:
            self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self._home / "postgres.lock"):
                self._make_owner_only(self._sockets)
                if not self._data.exists():
                    self._create()
                if not (self._is_running() and (self._sockets / ".s.PGSQL.5432").exists()):
                    self.stop()
                    options = f"-k {self._sockets} -p 5432"
                    self._run("pg_ctl", "start", "-w", "-t", "600", "-o", options)
        except OSError as error:
            raise TGAgeError(f"Cannot keep a database under TGAGE_HOME: {error}") from None
        return f"postgresql://tgage@/postgres?host={quote(str(self._sockets))}&port=5432"

    def stop(self) -> bool:
        """Whether it was running."""
        if running := self._data.exists() and self._is_running():
            self._run("pg_ctl", "stop", "-w", "-m", "fast")
        return running

    def _is_running(self) -> bool:
        return self._run("pg_ctl", "status", check=False)

    def _create(self) -> None:
        # Built aside and renamed, so that an interrupted initdb leaves no half-made cluster.
        draft = self._home / "postgres.draft"
        shutil.rmtree(draft, ignore_errors=True)
        self._make_owner_only(draft)
        self._run("initdb", "-U", "tgage", "-A", "trust", "-E", "UTF8", "--locale=C", data=draft)
        with (draft / "postgresql.conf").open("a") as configuration:
            configuration.write(_CONFIGURATION)
        draft.rename(self._data)

    def _make_owner_only(self, folder: Path) -> None:
        owner = self._owner.pw_uid if self._owner else os.geteuid()
        folder.mkdir(mode=0o700, exist_ok=True)
        found = folder.lstat()
        if found.st_uid not in (owner, os.geteuid()) or found.st_mode & 0o077:
            raise TGAgeError(f"{folder} is open to another user. Remove it and try again.")
        os.chown(folder, owner, -1)

    def _run(
        self, program: str, *arguments: str, data: Path | None = None, check: bool = True
    ) -> bool:
        data = data or self._data
        # Postgres refuses root, and the account it runs under may not be able to pass through the
        # folders above `data`. It can still reach the folder through a descriptor that we open.
        descriptor = os.open(data, os.O_RDONLY)
        path = f"/proc/self/fd/{descriptor}" if self._owner else str(data)
        log = ["-l", f"{path}/log"] if "start" in arguments else []
        try:
            done = subprocess.run(
                [self._programs() / program, "-D", path, *arguments, *log],
                cwd="/",
                user=self._owner.pw_uid if self._owner else None,
                group=self._owner.pw_gid if self._owner else None,
                extra_groups=[] if self._owner else None,
                pass_fds=[descriptor],
                env={"PATH": os.defpath, "LC_ALL": "C"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
            )
        finally:
            os.close(descriptor)
        if check and done.returncode:
            cause = " ".join(done.stderr.split())
            raise TGAgeError(f"The private database failed: {cause} See {data / 'log'}.")
        return done.returncode == 0

    def _programs(self) -> Path:
        """The folder of the server's programs: the cluster's own version, where there are two."""
        version_file = self._data / "PG_VERSION"
        version = version_file.read_text().strip() if version_file.exists() else "[1-9][0-9]"
        folders = sorted(Path("/usr/lib/postgresql").glob(f"{version}/bin"), reverse=True)
        folders += sorted(Path("/usr").glob(f"pgsql-{version}/bin"), reverse=True)
        initdb = shutil.which("initdb", path=os.pathsep.join(map(str, folders)))
        if initdb := initdb or shutil.which("initdb"):
            return Path(initdb).resolve().parent
        raise TGAgeError(
            "The Postgres server programs are not installed. Install them "
            "(apt-get install postgresql), or set TGAGE_DATABASE_URL to a server that you have."
        )


def _unprivileged_user() -> pwd.struct_passwd:
    try:
        return pwd.getpwnam("postgres")
    except KeyError:
        return pwd.getpwnam("nobody")
