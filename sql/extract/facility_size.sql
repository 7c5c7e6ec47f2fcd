-- Every facility that the mirror lists or that has an open stay, with a count for even shards.
WITH listed AS (
    SELECT
        facility_id,
        min(name) AS name,
        min(state) AS state,
        min(region) AS region
    FROM facility
    WHERE facility_id IS NOT NULL
    GROUP BY facility_id
),

occupied AS (
    SELECT
        facility_id,
        count(*) AS open_stays
    FROM open_encounter
    GROUP BY facility_id
)

SELECT
    coalesce(listed.facility_id, occupied.facility_id) AS facility_id,
    listed.name,
    listed.state,
    listed.region,
    coalesce(occupied.open_stays, 0) AS open_stays
FROM listed
FULL JOIN occupied ON listed.facility_id = occupied.facility_id
