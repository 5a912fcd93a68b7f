# Both targets need z3 in $(PYTHON).
#   make bench-prover CLAIMS=FILE         times the prover beside z3; prover.py gives the format
#   make oracle-prover [COUNT=N SEED=N]   checks the verdicts on random claims against z3

$(BUILD)/bench-prover: test/bench/prover.c $(BUILD)/libsymdim.a
	$(call say,CC,$<)
	$(COMPILE) $(LDFLAGS) $(filter %.c %.a,$^) $(LIBS) -o $@

.PHONY: bench-prover oracle-prover
bench-prover: $(BUILD)/bench-prover
	$(PYTHON) -B test/bench/prover.py $< $(CLAIMS)

oracle-prover: $(BUILD)/bench-prover
	PYTHONPATH=test/bench $(PYTHON) -B test/oracle/random_claims.py $< $(or $(COUNT),100000) \
		$(or $(SEED),0)
