$(BUILD)/test/onnx/memory: private LIBS += -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free
$(BUILD)/test/onnx/threads: private LIBS += -pthread
