# `make check-counts MODELS=FOLDER` holds `symdim cost` against the shapes recorded beside models.

.PHONY: check-counts
check-counts: $(BUILD)/symdim
	$(PYTHON) -B test/oracle/counts.py $< $(MODELS)
