# `make python` puts the package in build/python, for the tests. pip builds it without Make.
# `make wheel` puts a Linux wheel with GMP and the command in build/wheel. $(PYTHON) needs pip,
# setuptools, wheel, auditwheel and patchelf.

PYTHON_INCLUDE = $$($(PYTHON) -c 'import sysconfig; print(sysconfig.get_path("include"))')
PYTHON_OBJECTS := $(call objects,lib/python/core)
PYTHON_FILES := $(patsubst lib/%,$(BUILD)/%,$(wildcard lib/python/symdim/*.py*))
EXTENSION := $(BUILD)/python/symdim/_core.abi3.so

# It exports nothing of the library, so that this copy cannot mix with another in the process.
EXTENSION_FLAGS_elf := -Wl,--exclude-libs,ALL
EXTENSION_FLAGS_macos := -Wl,-exported_symbol,_PyInit__core -undefined dynamic_lookup

.PHONY: python wheel
python: $(EXTENSION) $(PYTHON_FILES)

$(PYTHON_OBJECTS): $(BUILD)/obj/%.o: %.c Makefile | $(SETUP)
	$(call say,CC,$<)
	mkdir -p $(@D)
	$(COMPILE) -isystem "$(PYTHON_INCLUDE)" -fPIC -fvisibility=hidden -c $< -o $@

$(EXTENSION): $(PYTHON_OBJECTS) $(BUILD)/libsymdim.a
	$(call say,LINK,$@)
	mkdir -p $(@D)
	$(LINK) -shared $(EXTENSION_FLAGS_$(SYSTEM)) $^ $(LIBS) -o $@

$(PYTHON_FILES): $(BUILD)/%: lib/%
	mkdir -p $(@D)
	cp $< $@

wheel: $(EXTENSION) $(BUILD)/symdim
	$(call say,PIP,$(BUILD)/wheel)
	rm -rf $(BUILD)/wheel
	sh lib/python/wheel/build.sh $(PYTHON) $^ $(BUILD)/wheel
