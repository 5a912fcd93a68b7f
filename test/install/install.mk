# The tests that install symdim and use it from outside the checkout. test-dist also needs clang
# and lld, and test-pip needs git, and pip, setuptools and wheel for $(PYTHON).

RUN_OUTSIDE = BUILD=$(BUILD) $(UNITTEST) -s test/install

.PHONY: test-install test-dist test-pip
test: test-install

test-install: all
	$(call say,TEST,the installed files)
	$(RUN_OUTSIDE)

test-dist test-pip: test-%: $(BUILD)/symdim dist
	$(call say,TEST,the $* package)
	$(RUN_OUTSIDE) -p package_$*.py
