"""The shape of the mirror: what a site provides, and what a load creates."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Relation:
    """One table or view of the mirror. Columns map to their Postgres types."""

    name: str
    key: tuple[str, ...]
    required: dict[str, str]
    optional: dict[str, str] = field(default_factory=dict)
    may_be_absent: bool = False

    @property
    def columns(self) -> dict[str, str]:
        return self.required | self.optional


RELATIONS = {
    relation.name: relation
    for relation in (
        Relation(
            "facility",
            key=("facility_id",),
            required={"facility_id": "text", "name": "text"},
            optional={"state": "text", "region": "text"},
        ),
        Relation(
            "resident",
            key=("resident_id",),
            required={"resident_id": "text", "birth_date": "date", "sex": "text"},
            optional={
                "race": "text",
                "death_date": "date",
                "death_cause": "text",
                "followed_until": "date",
                "display_name": "text",
            },
        ),
        Relation(
            "encounter",
            key=("encounter_id",),
            required={
                "encounter_id": "text",
                "resident_id": "text",
                "facility_id": "text",
                "admitted_on": "date",
            },
            optional={"discharged_on": "date", "room": "text", "hospice_from": "date"},
        ),
        Relation(
            "observation",
            key=("observation_id",),
            required={
                "observation_id": "text",
                "resident_id": "text",
                "code": "text",
                "value": "text",
                "observed_at": "timestamptz",
            },
            optional={"unit": "text", "status": "text"},
        ),
        Relation(
            "diagnosis",
            key=("resident_id", "icd10", "recorded_on"),
            required={"resident_id": "text", "icd10": "text", "recorded_on": "date"},
            may_be_absent=True,
        ),
        Relation(
            "medication",
            key=("resident_id", "drug_class", "started_on"),
            required={"resident_id": "text", "drug_class": "text", "started_on": "date"},
            optional={"stopped_on": "date"},
            may_be_absent=True,
        ),
        Relation(
            "transfer",
            key=("resident_id", "kind", "transferred_on"),
            required={"resident_id": "text", "kind": "text", "transferred_on": "date"},
            may_be_absent=True,
        ),
    )
}
