# `make` builds the command and the libraries under build/. README.md lists the other targets.

BUILD ?= build
CFLAGS ?= -O2 -g
PYTHON ?= python3
NM ?= nm
OBJCOPY ?= objcopy

VERSION := $(shell sed -n 's/.*define SD_VERSION "\(.*\)"/\1/p' include/symdim/context.h)
SONAME := libsymdim.so.0
SHARED := libsymdim.so.$(VERSION)

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wno-missing-field-initializers
COMPILE = $(CC) -std=c11 -D_XOPEN_SOURCE=700 $(WARNINGS) -Iinclude -MMD -MP $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS)
LIBS := -lgmp -lm

# Each layer depends only on those before it.
LAYERS := base expr prove shape ops infer onnx
LIB_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(LAYERS:%=lib/%/*.c) $(LAYERS:%=lib/%/*/*.c)))
COMMAND_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard symdim/*.c))

# Compiling waits for `setup` where that is a goal too, as in `make -j setup test`.
SETUP := $(filter setup,$(MAKECMDGOALS))

.PHONY: all demo clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/symdim $(BUILD)/libsymdim.a $(BUILD)/$(SHARED)

# -fno-lto, because objcopy cannot rename the symbols of an object that holds no machine code.
$(BUILD)/obj/lib/%.o: lib/%.c | $(SETUP)
	@mkdir -p $(@D)
	$(COMPILE) -Ilib -fPIC -fvisibility=hidden -fno-semantic-interposition -fno-lto -c $< -o $@

$(BUILD)/obj/symdim/%.o: symdim/%.c | $(SETUP)
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

# A static link sees hidden names too, so each internal NAME becomes sd__NAME. The objects stay
# apart, and a program links only the layers that it calls.
$(BUILD)/libsymdim.a: $(LIB_OBJECTS)
	@rm -f $@
	$(AR) qcs $@ $^
	$(NM) -gP --defined-only $@ >$@.symbols
	awk 'NF > 2 && !/^(sd_|_)|:$$/ { print $$1, "sd__" $$1 }' $@.symbols >$@.renames
	$(OBJCOPY) --redefine-syms=$@.renames $@

$(BUILD)/$(SHARED): $(LIB_OBJECTS)
	$(LINK) -shared -Wl,-soname,$(SONAME) -Wl,-Bsymbolic-functions $^ $(LIBS) -o $@

$(BUILD)/symdim: $(COMMAND_OBJECTS) $(BUILD)/libsymdim.a
	$(LINK) $^ $(LIBS) -o $@

demo: $(BUILD)/symdim
	$< infer test/data/unet.onnx

clean:
	rm -rf $(BUILD)

include $(wildcard lib/*/*.mk test/*.mk test/*/*.mk)
-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d $(BUILD)/obj/*/*/*/*.d)
