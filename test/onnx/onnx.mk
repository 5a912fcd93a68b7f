$(BUILD)/test/onnx/memory$(EXE): SUITE_FLAGS := -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free

# Needs onnx.
.PHONY: test-scrambled
test-scrambled: $(BUILD)/symdim
	$(call say,TEST,the reader against onnx's)
	SYMDIM=$(abspath $<) PYTHONPATH=test/command $(PYTHON) -B test/onnx/scrambled.py
