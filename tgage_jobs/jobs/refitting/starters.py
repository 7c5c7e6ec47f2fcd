"""How a refit treats the starter: as the way out of too few deaths, and never as a rival."""

from collections.abc import Iterator
from contextlib import contextmanager

from tgage_jobs.errors import TGAgeError, TooFewDeathsError
from tgage_jobs.warehouse import promotions
from tgage_jobs.warehouse.connections import Connection
from tgage_jobs.warehouse.servers import Warehouse


@contextmanager
def naming_the_starter(
    warehouse: Warehouse, fault: type[TGAgeError] = TooFewDeathsError
) -> Iterator[None]:
    try:
        yield
    except fault as error:
        with warehouse.results("list the models") as connection:
            if warehouse.settings.primary_clock in promotions.active(connection):
                raise
        raise type(error)(
            f"{error}\nUntil there are enough deaths, score with a model fitted on a national "
            "survey: tgage refit --starter"
        ) from None


def without_starters(connection: Connection, model_ids: dict[str, int]) -> dict[str, int]:
    """A site's own model neither has to match a starter nor takes after it."""
    starters = {model.model_id for model in promotions.models(connection) if model.starter}
    return {clock: model_id for clock, model_id in model_ids.items() if model_id not in starters}
