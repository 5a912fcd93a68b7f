# `make python` puts the package in build/python, for the tests. pip builds it without Make.

PYTHON_INCLUDE = $$($(PYTHON) -c 'import sysconfig; print(sysconfig.get_path("include"))')
PYTHON_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard lib/python/core/*.c))
PYTHON_FILES := $(patsubst lib/%,$(BUILD)/%,$(wildcard lib/python/symdim/*.py*))

.PHONY: python
python: $(BUILD)/python/symdim/_core.abi3.so $(PYTHON_FILES)

$(PYTHON_OBJECTS): $(BUILD)/obj/%.o: %.c | $(SETUP)
	@mkdir -p $(@D)
	$(COMPILE) -isystem "$(PYTHON_INCLUDE)" -fPIC -fvisibility=hidden -c $< -o $@

$(BUILD)/python/symdim/_core.abi3.so: $(PYTHON_OBJECTS) $(BUILD)/libsymdim.a
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,--exclude-libs,ALL $^ $(LIBS) -o $@

$(PYTHON_FILES): $(BUILD)/%: lib/%
	@install -D -m 644 $< $@
