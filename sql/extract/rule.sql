-- The catalogue, as it applies to each spelling. See tgage_jobs/catalogue/rules.py.
SELECT given.*
FROM jsonb_to_recordset(%(rules)s::jsonb) AS given (
    code text,
    unit text,
    status text,
    suffix text,
    measure_number smallint,
    is_lab boolean,
    is_struck_out boolean,
    is_amendment boolean,
    refusal text,
    factor float8,
    shift float8,
    lowest float8,
    highest float8,
    needs_unit nummultirange,
    pair_part integer,
    needs_pair boolean
)
