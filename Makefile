# `make` builds the command and the libraries under build/. README.md lists the other targets.
# It prints a short line for each step; `make V=1` prints the commands.

BUILD ?= build
CFLAGS ?= -O2 -g
PYTHON ?= python3

VERSION := $(shell sed -n 's/.*define SD_VERSION "\(.*\)"/\1/p' include/symdim/context.h)
LIBS := -lgmp -lm

# What depends on the system that the compiler builds for, which need not be this one.
# CMakeLists.txt has the flags that change what the library does, too.
PREDEFINED := $(shell $(CC) $(CFLAGS) -dM -E -x c /dev/null 2>/dev/null)
ifneq ($(filter _WIN32,$(PREDEFINED)),)
SYSTEM := windows
EXE := .exe
SHARED := libsymdim-0.dll
IMPORT_LIBRARY := libsymdim.dll.a
SHARED_FLAGS := $(BUILD)/symdim.def -static-libgcc -Wl,--out-implib,$(BUILD)/$(IMPORT_LIBRARY)
SYSTEM_FLAGS := -D__USE_MINGW_ANSI_STDIO=1 -Wno-float-conversion # which its isfinite sets off
else ifneq ($(filter __APPLE__,$(PREDEFINED)),)
SYSTEM := macos
LINK_NAME := libsymdim.dylib
SONAME := libsymdim.0.dylib
SHARED := libsymdim.$(VERSION).dylib
LOAD_NAME := @rpath/$(SONAME)
SHARED_FLAGS := -Wl,-install_name,$(LOAD_NAME) -Wl,-headerpad_max_install_names
LIBRARY_FLAGS := -fPIC -fvisibility=hidden
HOMEBREW := $(shell brew --prefix 2>/dev/null)
SYSTEM_FLAGS := $(HOMEBREW:%=-isystem %/include)
LIBS := $(strip $(HOMEBREW:%=-L%/lib) $(LIBS))
else ifneq ($(filter __wasi__,$(PREDEFINED)),)
SYSTEM := wasi
SYSTEM_FLAGS := -D_WASI_EMULATED_MMAN -D_WASI_EMULATED_GETPID -D_WASI_EMULATED_SIGNAL
LIBS += -lwasi-emulated-mman -lwasi-emulated-getpid -lwasi-emulated-signal -Wl,-z,stack-size=1048576
else
SYSTEM := elf
LINK_NAME := libsymdim.so
SONAME := libsymdim.so.0
SHARED := libsymdim.so.$(VERSION)
LOAD_NAME := $(SONAME)
SHARED_FLAGS := -Wl,-soname,$(LOAD_NAME)
# -fno-plt keeps the shared library's calls to its own public functions quick.
LIBRARY_FLAGS := -fPIC -fvisibility=hidden -fno-semantic-interposition -fno-plt
endif

# A runtime's floats are followed exactly, so each operation must round once, to its own type.
FLOAT_FLAGS := -ffp-contract=off $(if $(filter __i386__,$(PREDEFINED)),-msse2 -mfpmath=sse)

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wno-missing-field-initializers $(if $(filter __clang__,$(PREDEFINED)),-Wno-enum-float-conversion)
COMPILE = $(CC) -std=c11 -D_XOPEN_SOURCE=700 $(WARNINGS) $(SYSTEM_FLAGS) $(FLOAT_FLAGS) -Iinclude \
	-MMD -MP $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS)

# $(call files,FOLDERS,PATTERN) lists the matching files in the folders and all below them.
files = $(sort $(foreach entry,$(wildcard $(1:%=%/*)),$(filter $(2),$(entry)) $(call files,$(entry),$(2))))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(call files,$(1),%.c))

# The folders of lib/. Each layer depends only on those before it.
LAYERS := base expr prove eval codegen reshape rule ops registry graph onnx infer report plan fold model
LIB_OBJECTS := $(call objects,$(LAYERS:%=lib/%))
COMMAND_OBJECTS := $(call objects,symdim)

# $(call say,VERB,OBJECT) announces a step, unless make shows its commands or was given -s.
ifneq ($(V),1)
ifeq ($(findstring s,$(firstword -$(MAKEFLAGS))),)
say = printf '%-5s %s\n' $(1) "$(2)"
endif
.SILENT:
endif

# Compiling waits for `setup` where that is a goal too, as in `make -j setup test`.
SETUP := $(filter setup,$(MAKECMDGOALS))

.PHONY: all demo clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/symdim $(BUILD)/libsymdim.a $(SHARED:%=$(BUILD)/%)

# A static link sees hidden names too, so the compiler is told to give each internal NAME the symbol
# sd__NAME. Objects need not depend on the list: a new name is declared in a file that its users
# include. (Clang warns of a static namesake, which is rightly left alone.)
NAMES := $(BUILD)/names/internal_names.h
INTERNALS = -Ilib -isystem $(dir $(NAMES)) -include $(notdir $(NAMES)) -Wno-pragmas

$(NAMES): lib/package/internal_names.awk $(call files,$(LAYERS:%=lib/%),%.c %.h) | $(SETUP)
	mkdir -p $(@D)
	awk -f $^ >$@

$(BUILD)/obj/lib/%.o: lib/%.c Makefile | $(NAMES)
	$(call say,CC,$<)
	mkdir -p $(@D)
	$(COMPILE) $(INTERNALS) $(LIBRARY_FLAGS) -c $< -o $@

$(BUILD)/obj/symdim/%.o: symdim/%.c Makefile | $(SETUP)
	$(call say,CC,$<)
	mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

# The objects stay apart, so that a program links only the layers that it calls.
$(BUILD)/libsymdim.a: $(LIB_OBJECTS)
	$(call say,AR,$@)
	rm -f $@
	$(AR) qcs $@ $^

$(SHARED:%=$(BUILD)/%): $(LIB_OBJECTS)
	$(call say,LINK,$@)
	$(LINK) -shared $(SHARED_FLAGS) $(LIB_OBJECTS) $(LIBS) -o $@

$(BUILD)/symdim$(EXE): $(COMMAND_OBJECTS) $(BUILD)/libsymdim.a
	$(call say,LINK,$@)
	$(LINK) $^ $(LIBS) -o $@

ifeq ($(SYSTEM),windows)
$(BUILD)/symdim: $(BUILD)/symdim.exe ;

$(BUILD)/$(SHARED): $(BUILD)/symdim.def
$(BUILD)/symdim.def: lib/package/exports.awk $(wildcard include/symdim/*.h)
	mkdir -p $(@D)
	awk -f $^ >$@
endif

demo: $(BUILD)/symdim
	printf '\n$$ %s\n' '$< infer test/data/unet.onnx'
	$< infer test/data/unet.onnx

clean:
	rm -rf $(BUILD)

include $(wildcard lib/*/*.mk test/*.mk test/*/*.mk)
-include $(call files,$(BUILD)/obj,%.d)
