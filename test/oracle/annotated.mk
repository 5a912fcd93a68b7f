# `make check-annotated MODELS=FOLDER` checks that annotating models does them no harm. It needs
# onnx and onnxruntime in $(PYTHON).

.PHONY: check-annotated
check-annotated: $(BUILD)/symdim
	$(PYTHON) -B test/oracle/annotated.py $< $(or $(MODELS),test/data)
