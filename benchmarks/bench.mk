# In this order: dag scores with the models that scale fits. Pick some with BENCHMARKS="mrdt views".
BENCHMARKS := mrdt tabpfn_night cleaning scale dag commands views

.PHONY: bench

# Keeps its databases in BENCH_DIR. A benchmark that fails does not stop the others.
bench: setup redis
	@failed=; for name in $(BENCHMARKS); do \
		printf '\n## %s\n\n' $$name; \
		OMP_NUM_THREADS=1 $(BIN)/python -m benchmarks.$$name || failed="$$failed $$name"; \
	done; test -z "$$failed" || { echo "Failed:$$failed"; exit 1; }
