# Programs and files from earlier releases, on today's library. A folder here is named for a release,
# and has its headers and models that it wrote. Nothing in such a folder may change.

.PHONY: test-compat
ifeq ($(SYSTEM),elf)
test: test-compat
endif

test-compat: all
	$(call say,TEST,programs and files of earlier releases)
	SYMDIM=$(abspath $(BUILD))/symdim PYTHONPATH=test/command CC='$(CC)' CXX='$(CXX)' \
		LDFLAGS='$(LDFLAGS)' $(UNITTEST) -s test/compat
