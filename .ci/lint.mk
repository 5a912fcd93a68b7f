# The linters and type checks, for .ci/run: make -f Makefile -f .ci/lint.mk TOOLS=FOLDER lint

SOURCES := $(shell git ls-files --cached --others --exclude-standard)
C_FILES := $(filter %.c,$(SOURCES))
CHECK_FLAGS = -std=c11 -D_XOPEN_SOURCE=700 $(WARNINGS) -Werror -Iinclude \
	$(if $(filter lib/% test/%,$*),-Ilib) $(if $(filter test/%,$*),-Itest -Wno-conversion) \
	$(if $(filter lib/python/%,$*),-isystem "$(PYTHON_INCLUDE)")

LINTS := $(C_FILES:%=types/%) $(C_FILES:%=tidy/%) format layers ruff mypy scripts man
.PHONY: lint $(LINTS)
lint: $(LINTS)

$(C_FILES:%=types/%): types/%:
	gcc -fsyntax-only $(CHECK_FLAGS) $*
	clang -fsyntax-only $(CHECK_FLAGS) $*

# The analyzer's default of 225,000 states for each function would take most of CI's time.
$(C_FILES:%=tidy/%): tidy/%:
	clang-tidy --quiet $* -- $(CHECK_FLAGS) -fno-caret-diagnostics \
		-Xclang -analyzer-config -Xclang max-nodes=10000

format:
	clang-format --dry-run --Werror $(filter %.c %.h %.cpp,$(SOURCES))

layers: $(LIB_OBJECTS)
	$(PYTHON) .ci/layers.py $(BUILD)/obj $(LAYERS) python

ruff:
	$(TOOLS)/ruff check --quiet
	$(TOOLS)/ruff format --quiet --diff

mypy: python
	$(TOOLS)/mypy
	PYTHONPATH=$(BUILD)/python $(TOOLS)/python -B -m mypy.stubtest --mypy-config-file pyproject.toml symdim._core

scripts:
	shellcheck .ci/run $(filter %.sh,$(SOURCES))

man:
	! groff -man -ww -z symdim/symdim.1 2>&1 | grep .
