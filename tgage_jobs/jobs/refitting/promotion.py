"""A refit's last step: the gate's verdict on each candidate."""

from tgage_jobs.clocks import gate
from tgage_jobs.clocks.registry import needs_fit
from tgage_jobs.jobs.refitting.starters import without_starters
from tgage_jobs.warehouse import promotions, runs
from tgage_jobs.warehouse.runs import Run
from tgage_jobs.warehouse.servers import Warehouse


def pass_the_gate(warehouse: Warehouse, run: Run) -> Run:
    """Promote each of the run's candidates that nothing speaks against, and end the run."""
    with warehouse.results("promote the models") as connection:
        promotions.lock(connection)
        now = {clock: model.model_id for clock, model in promotions.active(connection).items()}
        active, at_start = (
            without_starters(connection, now),
            without_starters(connection, run.models),
        )
        not_refitted = runs.get(connection, run.run_id).counts.get("not_refitted", {})
        refusals = [f"{clock} was not refitted. {why}" for clock, why in not_refitted.items()]
        for model in promotions.models(connection, run.run_id):
            objections = model.objections
            if objections is None:
                objections = gate.objections(model.record) if needs_fit(model.clock) else []
                if active.get(model.clock) != at_start.get(model.clock):
                    objections.append("The active model changed while this one was being fitted.")
                promotions.record_verdict(connection, model.model_id, objections)
                if not objections:
                    promotions.promote(connection, model.model_id, by="the gate")
            if objections:
                causes = " ".join(objections)
                refusals.append(f"The gate refused {model.clock} model {model.model_id}. {causes}")
        if refusals:
            return runs.finish(connection, run.run_id, "refused", "\n".join(refusals))
        return runs.finish(connection, run.run_id, "succeeded")
