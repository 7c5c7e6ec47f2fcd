-- Only ever run on results that came from the demo's made-up residents. Grants go with the
-- facilities: whoever was shown the demo is not thereby shown real residents.
TRUNCATE
    tgage_store.run, tgage_store.facility, tgage_store.quarantine, tgage_store.drift
RESTART IDENTITY CASCADE
