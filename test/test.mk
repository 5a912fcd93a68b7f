# Each test/LAYER/NAME.c is a Check program; test/command holds the tests of the command.

SUITES := $(patsubst %.c,$(BUILD)/%,$(call files,$(LAYERS:%=test/%),%.c))
SUPPORT_OBJECTS := $(call objects,test/support)
UNITTEST = $(PYTHON) -B -m unittest discover

.PHONY: test test-library test-command
test: test-library test-command

$(BUILD)/obj/test/%.o: test/%.c Makefile | $(NAMES)
	$(call say,CC,$<)
	mkdir -p $(@D)
	$(COMPILE) -Wno-conversion $(INTERNALS) -Itest $$(pkg-config --cflags check) -c $< -o $@

$(SUITES): $(BUILD)/%: $(BUILD)/obj/%.o $(SUPPORT_OBJECTS) $(LIB_OBJECTS)
	$(call say,LINK,$@)
	mkdir -p $(@D)
	$(LINK) $^ $$(pkg-config --libs check) $(LIBS) -pthread -o $@

test-library: $(SUITES)
	status=0; for suite in $^; do $$suite || status=1; done; exit $$status

test-command: $(BUILD)/symdim
	$(call say,TEST,the command)
	SYMDIM=$(abspath $<) $(UNITTEST) -s test/command
