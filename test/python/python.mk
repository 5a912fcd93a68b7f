# The tests of the Python package. test-client needs numpy, onnx and onnxruntime for $(PYTHON).

RUN_WITH_PACKAGE = PYTHONPATH=$(abspath $(BUILD))/python $(PYTHON_ENV) $(UNITTEST) -s test/python

.PHONY: test-python test-compiled test-client bench-facts
test: test-python test-compiled

test-python: python
	$(call say,TEST,the Python package)
	$(RUN_WITH_PACKAGE)

# These are slow and do not depend on Python's version, so one interpreter is enough.
test-compiled: python
	$(call say,TEST,the C that is written for dims)
	$(RUN_WITH_PACKAGE) -p 'compiled_*.py'

test-client: python
	$(call say,TEST,the Python package with onnxruntime)
	$(RUN_WITH_PACKAGE) -p 'client_*.py'

bench-facts: python
	PYTHONPATH=$(abspath $(BUILD))/python $(PYTHON) -B test/python/bench_facts.py
