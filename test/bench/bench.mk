# make bench [MODELS=FOLDER]   symdim beside its peers. $(PYTHON) must be that of a conda-forge
#                              environment with onnx, onnxruntime, sympy and python-symengine.
# make bench-scale             time and memory on very large graphs and weights; needs GNU time
# make bench-fold [MODELS=FOLDER]   folding beside onnxslim; $(PYTHON) needs that, onnxruntime,
#                              pytorch and transformers
# make bench-torch             the questions that torch.compile asks; $(PYTHON) needs pytorch

PEERS = $(shell $(PYTHON) -c 'import sys; print(sys.prefix)')

# The loop that copies dims takes half as long again if it happens to cross a cache line.
$(BUILD)/bench-native: test/bench/native.c $(LIB_OBJECTS)
	$(call say,CC,$<)
	$(COMPILE) -falign-loops=64 $(INTERNALS) $(LDFLAGS) $(filter %.c %.o,$^) $(LIBS) -o $@

$(BUILD)/bench-algebra: test/bench/algebra.cpp $(BUILD)/libsymdim.a
	$(call say,CXX,$<)
	$(CXX) -O2 -Iinclude -isystem $(PEERS)/include $^ -L$(PEERS)/lib -Wl,-rpath,$(PEERS)/lib \
		-lsymengine $(LIBS) -o $@

.PHONY: bench bench-fold bench-scale bench-torch
bench: $(BUILD)/symdim $(BUILD)/bench-native $(BUILD)/bench-algebra python
	$(PYTHON) -B test/bench/peers.py $(BUILD) $(or $(MODELS),test/data)
	PYTHONPATH=$(abspath $(BUILD))/python $(PYTHON) -B test/bench/python_peers.py $(or $(MODELS),test/data)

bench-scale: $(BUILD)/symdim $(BUILD)/bench-native
	PYTHONPATH=test/command $(PYTHON) -B test/bench/scale.py $(BUILD)

bench-torch: python
	PYTHONPATH=$(abspath $(BUILD))/python $(PYTHON) -B test/bench/shape_env.py

bench-fold: python
	PYTHONPATH=$(abspath $(BUILD))/python:test/command $(PYTHON) -B test/bench/folding.py \
		$(or $(MODELS),test/data)
