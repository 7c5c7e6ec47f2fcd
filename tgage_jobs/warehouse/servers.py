"""The results database and the mirror, as the settings describe them."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property

from tgage_jobs.catalogue import Catalogue
from tgage_jobs.settings import Settings
from tgage_jobs.warehouse import migrations
from tgage_jobs.warehouse.cluster import PrivateCluster
from tgage_jobs.warehouse.connections import Connection, transaction

_RESULTS = "the results database (TGAGE_DATABASE_URL)"
_MIRROR = "the mirror (TGAGE_MIRROR_URL)"


class Warehouse:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._schema_is_current = False

    @cached_property
    def results_url(self) -> str:
        """Starts the private cluster, if that is where the results are."""
        if self.settings.database_url:
            return self.settings.database_url.get_secret_value()
        return PrivateCluster(self.settings.home).start()

    @property
    def mirror_is_remote(self) -> bool:
        url = self.settings.mirror_url
        return url is not None and url.get_secret_value() != self.results_url

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.settings.site_catalogue)

    def migrate(self) -> None:
        migrations.upgrade(self.results_url, _RESULTS)
        self._schema_is_current = True

    def require_current_schema(self) -> None:
        """A private cluster is upgraded. On a site's server that is its owner's decision."""
        if self._schema_is_current:
            return
        with transaction(self.results_url, _RESULTS, "read the schema's version") as connection:
            fault = migrations.fault(connection)
        if fault and self.settings.database_url:
            raise fault
        if fault:
            self.migrate()
        self._schema_is_current = True

    @contextmanager
    def results(self, step: str) -> Iterator[Connection]:
        self.require_current_schema()
        with transaction(self.results_url, _RESULTS, step) as connection:
            yield connection

    def mirror(self, step: str) -> AbstractContextManager[Connection]:
        if self.settings.mirror_url:
            return transaction(self.settings.mirror_url.get_secret_value(), _MIRROR, step)
        return transaction(self.results_url, _RESULTS, step)
