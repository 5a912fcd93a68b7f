# `make operator-list` rewrites docs/operators.md; the tests fail while it is out of date.

$(BUILD)/list-operators: $(BUILD)/obj/test/docs/operators.o $(LIB_OBJECTS)
	$(call say,LINK,$@)
	$(LINK) $^ $(LIBS) -o $@

.PHONY: operator-list test-docs
operator-list: $(BUILD)/list-operators
	$< >docs/operators.md

test: test-docs
test-docs: $(BUILD)/list-operators
	$(call say,TEST,docs/operators.md)
	$< | diff docs/operators.md -
