# `make setup` installs those of PACKAGES that are missing. No other target installs any.

PACKAGES ?= gcc binutils libc6-dev libgmp-dev check pkg-config g++ cmake python3 python3-dev

.PHONY: setup
setup:
	sh lib/package/setup.sh $(PACKAGES)
