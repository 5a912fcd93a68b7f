# Compares symdim with onnxruntime on random graphs. $(PYTHON) needs onnx and onnxruntime.

GRAPHS ?= 10000

.PHONY: check-graphs
check-graphs: $(BUILD)/symdim
	$(PYTHON) -B test/oracle/random_graphs.py $< --count $(GRAPHS)
