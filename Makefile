# `make` builds the command and the static library under build/. README.md lists the other targets.

BUILD ?= build
CFLAGS ?= -O2 -g
PYTHON ?= python3

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wno-missing-field-initializers
COMPILE = $(CC) -std=c11 -D_XOPEN_SOURCE=700 $(WARNINGS) -Iinclude -MMD -MP $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS)
LIBS := -lgmp -lm

# Each layer depends only on those before it.
LAYERS := base expr prove shape ops infer onnx
LIB_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(LAYERS:%=lib/%/*.c)))
COMMAND_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard symdim/*.c))

.PHONY: all clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/symdim $(BUILD)/libsymdim.a

$(BUILD)/obj/lib/%.o: lib/%.c
	@mkdir -p $(@D)
	$(COMPILE) -Ilib -fPIC -fvisibility=hidden -c $< -o $@

$(BUILD)/obj/symdim/%.o: symdim/%.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

$(BUILD)/libsymdim.a: $(LIB_OBJECTS)
	rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/symdim: $(COMMAND_OBJECTS) $(BUILD)/libsymdim.a
	$(LINK) $^ $(LIBS) -o $@

clean:
	rm -rf $(BUILD)

include $(wildcard test/*.mk test/*/*.mk)
-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d)
