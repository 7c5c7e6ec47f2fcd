"""What an operator does by hand: accept a held facility, and choose among stored models."""

import getpass

from tgage_jobs.errors import TGAgeError
from tgage_jobs.warehouse import facilities, promotions
from tgage_jobs.warehouse.promotions import Model
from tgage_jobs.warehouse.servers import Warehouse


def accept(warehouse: Warehouse, facility_id: str, reason: str) -> str:
    """Returns what the facility was held for."""
    _require_reason(reason)
    with warehouse.results("accept the facility") as connection:
        return facilities.accept(connection, facility_id, reason)


def accept_held_for(warehouse: Warehouse, finding: str, reason: str) -> list[str]:
    """Accept each facility whose every finding has these words, and return their ids."""
    _require_reason(reason)
    with warehouse.results("accept the facilities") as connection:
        chosen = [
            facility_id
            for facility_id, held_for in facilities.held_reasons(connection).items()
            if all(finding in each for each in held_for.split("; "))
        ]
        if not chosen:
            raise TGAgeError(f'No facility is held for "{finding}" alone. See `tgage status`.')
        for facility_id in chosen:
            facilities.accept(connection, facility_id, reason)
    return chosen


def _require_reason(reason: str) -> None:
    if not reason.strip():
        raise TGAgeError("Say in --reason why the change is real. It is kept in tgage.acceptances.")


def list_models(warehouse: Warehouse, run_id: int | None = None) -> list[Model]:
    with warehouse.results("list the models") as connection:
        return promotions.models(connection, run_id)


def find_model(warehouse: Warehouse, model_id: int) -> Model:
    for model in list_models(warehouse):
        if model.model_id == model_id:
            return model
    raise TGAgeError(f"There is no model {model_id}. See `tgage models`.")


def promote(warehouse: Warehouse, model_id: int, force: bool = False) -> Model:
    model = find_model(warehouse, model_id)
    if model.status in ("refused", "candidate") and not force:
        causes = " ".join(model.objections or ["Its refit did not finish."])
        raise TGAgeError(
            f"Model {model_id} has not passed the gate. {causes}\nTo use it anyway, add --force."
        )
    if model.status != "active":
        with warehouse.results("promote the model") as connection:
            promotions.lock(connection)
            active = promotions.active(connection).get(model.clock)
            if model.starter and active and not active.starter and not force:
                raise TGAgeError(
                    f"Model {model_id} is a starter, and model {active.model_id} is this site's "
                    "own.\nTo use the starter anyway, add --force."
                )
            promotions.promote(connection, model_id, by=getpass.getuser())
    return model


def roll_back(warehouse: Warehouse, clock: str | None = None) -> Model:
    with warehouse.results("roll the model back") as connection:
        return promotions.roll_back(connection, clock or warehouse.settings.primary_clock)
