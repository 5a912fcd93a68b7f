$(BUILD)/test/prove/lasting: private LIBS += -Wl,--wrap=realloc,--wrap=free
