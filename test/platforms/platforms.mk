# Checks of other platforms, from Debian on x86-64. docs/platforms.md describes them; CI runs none.

PLATFORM_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/symdim/platforms
PLATFORM_CFLAGS ?= -O2 -Werror
PLATFORM_PACKAGES := m4 cmake xz-utils qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross \
	gcc-i686-linux-gnu libc6-dev-i386-cross gcc-mingw-w64-x86-64-win32 wine wine64
ZIG ?= zig

EMULATED := arm64 i386 windows
HOST_arm64 := aarch64-linux-gnu
HOST_i386 := i686-linux-gnu
HOST_windows := x86_64-w64-mingw32
HOST_macos := aarch64-apple-darwin
HOST_wasm := wasm32-wasi

# In each recipe, $* is the platform.
host = $(HOST_$*)
libraries = $(PLATFORM_CACHE)/$(host)
zig_for = CC='$(ZIG) cc -target $(1)' AR='$(ZIG) ar' RANLIB='$(ZIG) ranlib'
TOOLS_macos = $(call zig_for,aarch64-macos)
TOOLS_wasm = $(call zig_for,wasm32-wasi)
tools = $(or $(TOOLS_$*),CC=$(host)-gcc AR=$(host)-ar)
EMULATOR_arm64 = qemu-aarch64 -L /usr/$(host) -E LD_LIBRARY_PATH=$(libraries)/lib:/usr/$(host)/lib
EMULATOR_i386 = /usr/$(host)/lib/ld-linux.so.2 --library-path $(libraries)/lib:/usr/$(host)/lib
EMULATOR_wasm = node --no-warnings $(CURDIR)/test/platforms/wasi.js
wine_env = env LC_ALL=C.UTF-8 WINEDEBUG=-all WINEPREFIX=$(libraries)/wine \
	WINEPATH=$(libraries)/bin\;/usr/$(host)/lib\;$(prefix)/bin
EMULATOR_windows = $(wine_env) wine
# Wine's services would otherwise start with each program, and hold its output open for seconds.
START_windows = mkdir -p $(libraries)/wine && \
	{ $(wine_env) wineserver -p30; $(wine_env) wineboot; } >$(libraries)/wine.log 2>&1
cross_make = $(MAKE) --no-print-directory BUILD=$(BUILD)/$* $(tools) CFLAGS='$(PLATFORM_CFLAGS)' \
	CPPFLAGS='-isystem $(libraries)/include' LDFLAGS=-L$(libraries)/lib CHECK_CFLAGS= \
	CHECK_LIBS='-lcheck $(if $(findstring linux,$(host)),-lsubunit)' EMULATOR='$(EMULATOR_$*)'
CMAKE_windows := -DCMAKE_SYSTEM_NAME=Windows
CMAKE_macos := -DCMAKE_SYSTEM_NAME=Darwin
prefix = $(abspath $(BUILD))/$*/prefix
runner = $(abspath $(BUILD))/$*/run-symdim

BUILDS := $(addprefix build-,$(EMULATED) macos wasm)
COMPARED := $(EMULATED) wasm
INSTALLS := test-install-windows test-install-macos
PARTS := compare test-library test-command
.PHONY: setup-platforms test-platforms test-cmake lint-windows compare-wasm $(BUILDS) $(INSTALLS) \
	$(foreach part,test $(PARTS),$(EMULATED:%=$(part)-%))

setup-platforms:
	sh lib/package/setup.sh $(PLATFORM_PACKAGES)

test-platforms: $(EMULATED:%=test-%) $(INSTALLS) compare-wasm lint-windows test-cmake

$(EMULATED:%=test-%): test-%: $(PARTS:=-%)

$(BUILDS): build-%:
	$(tools) sh test/platforms/libraries.sh $(PLATFORM_CACHE) $(host) gmp
	+$(cross_make) all

$(COMPARED:%=$(BUILD)/%/run-symdim): $(BUILD)/%/run-symdim: build-%
	printf '#!/bin/sh\nexec %s %s "$$@"\n' '$(EMULATOR_$*)' \
		'$(abspath $(@D))/symdim$(if $(filter windows,$*),.exe)' >$@
	chmod +x $@

$(COMPARED:%=compare-%): compare-%: $(BUILD)/%/run-symdim $(BUILD)/symdim
	$(call say,TEST,the answers on $*)
	$(START_$*)
	$(PYTHON) -B test/platforms/compare.py $(BUILD)/symdim $(runner) $(or $(MODELS),test/data)

$(EMULATED:%=test-library-%): test-library-%: build-%
	$(tools) sh test/platforms/libraries.sh $(PLATFORM_CACHE) $(host) check
	$(START_$*)
	+$(cross_make) test-library

$(EMULATED:%=test-command-%): test-command-%: $(BUILD)/%/run-symdim
	$(call say,TEST,the command on $*)
	$(START_$*)
	SYMDIM=$(runner) PLATFORM_UNDER_TEST=$* $(UNITTEST) -s test/command

$(INSTALLS): test-install-%: build-%
	rm -rf $(prefix)
	+$(cross_make) install PREFIX=$(prefix)
	$(call say,TEST,the installed files on $*)
	$(START_$*)
	$(tools) sh -c '$$CC docs/examples/toy_ir.c -L$(libraries)/lib -o $(BUILD)/$*/toy_ir "$$@"' - \
		$$(PKG_CONFIG_PATH=$(prefix)/lib/pkgconfig pkg-config --cflags --libs symdim)
	$(tools) LDFLAGS=-L$(libraries)/lib EMULATOR='$(EMULATOR_$*)' \
		COMPILED_ONLY=$(filter macos,$*) sh test/platforms/client.sh $(BUILD)/$*/client \
		-DCMAKE_PREFIX_PATH=$(prefix) $(CMAKE_$*)
	+$(cross_make) uninstall PREFIX=$(prefix)
	! find $(prefix) ! -type d | grep .

# CI's linters see nothing of these files but their #ifdef.
lint-windows: lint-%: build-%
	clang-tidy --quiet lib/onnx/windows.c symdim/system.c -- --target=$(host) --sysroot=/usr/$(host) \
		-std=c11 $(WARNINGS) -Werror -Iinclude -Ilib -isystem $(libraries)/include

test-cmake: dist
	$(call say,TEST,add_subdirectory)
	sh test/platforms/client.sh $(BUILD)/client -DFOLDER=$(CURDIR)
	$(call say,TEST,FetchContent)
	sh test/platforms/client.sh $(BUILD)/client -DTARBALL=$(abspath $(BUILD))/symdim-$(VERSION).tar.gz
