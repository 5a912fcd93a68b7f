# `make fuzz-NAME FUZZ_SECONDS=600` runs test/fuzz/NAME.c under libFuzzer, ASan and UBSan. It needs
# clang. Its corpus grows in build/fuzz/corpus/NAME, and findings land in build/fuzz/findings.

FUZZ_SECONDS ?= 60
FUZZ_CC ?= clang
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_CFLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
FUZZERS := $(basename $(notdir $(wildcard test/fuzz/*.c)))
FUZZ_SEEDS = $(wildcard $(if $(filter model fold cost,$*),test/data/*.onnx test/fuzz/seeds/model/*,\
	test/fuzz/seeds/$*/*))

$(FUZZERS:%=$(BUILD)/fuzz-%): $(BUILD)/fuzz-%: $(BUILD)/obj/test/fuzz/%.o $(LIB_OBJECTS)
	$(call say,LINK,$@)
	$(LINK) -fsanitize=fuzzer $^ $(LIBS) -o $@

.PHONY: $(FUZZERS:%=fuzz-%)
$(FUZZERS:%=fuzz-%): fuzz-%:
	$(MAKE) BUILD=$(FUZZ_BUILD) CC='$(FUZZ_CC)' CFLAGS='$(FUZZ_CFLAGS)' $(FUZZ_BUILD)/$@
	mkdir -p $(FUZZ_BUILD)/corpus/$* $(FUZZ_BUILD)/findings
	$(if $(FUZZ_SEEDS),cp -f $(FUZZ_SEEDS) $(FUZZ_BUILD)/corpus/$*)
	$(FUZZ_BUILD)/$@ -max_total_time=$(FUZZ_SECONDS) -timeout=20 \
		-artifact_prefix=$(FUZZ_BUILD)/findings/$*- $(FUZZ_FLAGS) $(FUZZ_BUILD)/corpus/$*
