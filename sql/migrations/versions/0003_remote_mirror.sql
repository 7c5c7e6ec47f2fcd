-- Whether the run's mirror was outside the results database. Earlier runs do not say.
ALTER TABLE tgage_store.run ADD COLUMN remote_mirror boolean;
