# Each test/LAYER/NAME.c is a Check program; test/command holds the tests of the command.

# One program stands in for POSIX's calls, and one needs a linker that can wrap malloc.
NOT_ON_windows := test/onnx/files.c
NOT_ON_macos := test/onnx/memory.c
SUITE_SOURCES := $(filter-out $(NOT_ON_$(SYSTEM)),$(call files,$(LAYERS:%=test/%),%.c))
SUITES := $(SUITE_SOURCES:%.c=$(BUILD)/%$(EXE))
SUPPORT_OBJECTS := $(call objects,test/support)
CHECK_CFLAGS ?= $$(pkg-config --cflags check)
CHECK_LIBS ?= $$(pkg-config --libs check)
UNITTEST = $(PYTHON) -B -m unittest discover

.PHONY: test test-library test-command
test: test-library test-command

$(BUILD)/obj/test/%.o: test/%.c Makefile | $(NAMES)
	$(call say,CC,$<)
	mkdir -p $(@D)
	$(COMPILE) -Wno-conversion $(INTERNALS) -Itest $(CHECK_CFLAGS) -c $< -o $@

$(SUITES): $(BUILD)/%$(EXE): $(BUILD)/obj/%.o $(SUPPORT_OBJECTS) $(LIB_OBJECTS)
	$(call say,LINK,$@)
	mkdir -p $(@D)
	$(LINK) $^ $(CHECK_LIBS) $(LIBS) $(SUITE_FLAGS) -pthread -o $@

# EMULATOR runs the programs of another system.
test-library: $(SUITES)
	status=0; for suite in $^; do $(EMULATOR) $$suite || status=1; done; exit $$status

test-command: $(BUILD)/symdim
	$(call say,TEST,the command)
	SYMDIM=$(abspath $<) $(UNITTEST) -s test/command
