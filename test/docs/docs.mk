# `make operator-list` rewrites docs/operators.md; the tests fail while it is out of date. They also
# compile the example rule of docs/architecture.md.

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
	$(call say,TEST,docs/architecture.md)
	sed -n '/```c$$/,/```$$/{/```/!p;}' docs/architecture.md >$(BUILD)/example_rule.c
	$(COMPILE) -Werror -pedantic-errors -Ilib -c $(BUILD)/example_rule.c -o $(BUILD)/example_rule.o
