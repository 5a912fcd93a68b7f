# The tests that install symdim and use it from outside the checkout. test-dist also needs clang
# and lld, test-pip needs git, and pip, setuptools and wheel for $(PYTHON), and test-wheel needs what
# `make wheel` does.

RUN_OUTSIDE = BUILD=$(BUILD) $(UNITTEST) -s test/install

.PHONY: test-install test-dist test-pip test-wheel
ifeq ($(SYSTEM),elf)
test: test-install
endif

test-install: all
	$(call say,TEST,the installed files)
	$(RUN_OUTSIDE)

test-dist test-pip: dist
test-pip: python
test-wheel: wheel
test-dist test-pip test-wheel: test-%: $(BUILD)/symdim
	$(call say,TEST,the $* package)
	$(RUN_OUTSIDE) -p package_$*.py
