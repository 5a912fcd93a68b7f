# `make python` puts the package in build/python, for the tests. pip builds it without Make.

PYTHON_INCLUDE = $$($(PYTHON) -c 'import sysconfig; print(sysconfig.get_path("include"))')
PYTHON_OBJECTS := $(call objects,lib/python/core)
PYTHON_FILES := $(patsubst lib/%,$(BUILD)/%,$(wildcard lib/python/symdim/*.py*))

.PHONY: python
python: $(BUILD)/python/symdim/_core.abi3.so $(PYTHON_FILES)

$(PYTHON_OBJECTS): $(BUILD)/obj/%.o: %.c Makefile | $(SETUP)
	$(call say,CC,$<)
	mkdir -p $(@D)
	$(COMPILE) -isystem "$(PYTHON_INCLUDE)" -fPIC -fvisibility=hidden -c $< -o $@

$(BUILD)/python/symdim/_core.abi3.so: $(PYTHON_OBJECTS) $(BUILD)/libsymdim.a
	$(call say,LINK,$@)
	mkdir -p $(@D)
	$(LINK) -shared $^ $(LIBS) -o $@

$(PYTHON_FILES): $(BUILD)/%: lib/%
	mkdir -p $(@D)
	cp $< $@
