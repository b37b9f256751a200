# Builds, runs and tests Holdfast. `make help` lists the targets.

VERSION := 0.1.0
BUILD ?= build
# SANITIZE=address,undefined builds with those sanitizers and the system's allocator.
SANITIZE ?=

CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion $(if $(WERROR),-Werror)
# Contraction would round differently on each target, and errno would keep sqrt out of line.
ARITHMETIC := -ffp-contract=off -fno-math-errno
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)

# Expanded only when used, since the set-up may have yet to install these.
MSGPACK = $(shell pkg-config --exists msgpack-c && echo msgpack-c || echo msgpack)
CORE_PACKAGES = jansson ode $(MSGPACK)
NET_PACKAGES = libwebsockets libuv
INCLUDES = -I. -D_GNU_SOURCE -DHOLDFAST_VERSION='"$(VERSION)"' \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(CORE_PACKAGES) $(NET_PACKAGES)))
CORE_LIBS = $(shell pkg-config --libs $(CORE_PACKAGES)) -lmeshoptimizer -ldraco -lstdc++ -lm -pthread
NET_LIBS = $(shell pkg-config --libs $(NET_PACKAGES))
ALLOCATOR := $(if $(SANITIZE),,-Wl,--push-state,--no-as-needed -ljemalloc -Wl,--pop-state)

COMPILE = $(CC) -std=c17 $(INCLUDES) $(CPPFLAGS) $(WARNINGS) $(ARITHMETIC) $(SANITIZERS) $(CFLAGS) -MMD -MP
LINK = $(CC) $(SANITIZERS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^)

objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(shell find $(1) -name '*.c' -o -name '*.cc' | LC_ALL=C sort)))

CORE := $(BUILD)/libholdfast.a
CORE_OBJECTS := $(call objects,collision scene proto) $(BUILD)/obj/embedded_workshop.o
NODE_MODULES := node_modules/.package-lock.json

.PHONY: all programs clean help
.DELETE_ON_ERROR:
all: programs ## Build build/holdfast and build/holdfast-load
programs: $(BUILD)/holdfast $(BUILD)/holdfast-load

$(BUILD)/holdfast: $(call objects,server) $(BUILD)/obj/embedded_web.o $(CORE)
	$(LINK) $(ALLOCATOR) $(NET_LIBS) $(CORE_LIBS)

$(BUILD)/holdfast-load: $(call objects,clients/load) $(CORE)
	$(LINK) $(ALLOCATOR) $(NET_LIBS) $(CORE_LIBS)

$(CORE): $(CORE_OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(BUILD)/obj/%.o: %.cc
	@mkdir -p $(@D)
	$(CXX) -std=c++17 $(INCLUDES) $(CPPFLAGS) $(WARNINGS) $(SANITIZERS) $(CXXFLAGS) -MMD -MP -c -o $@ $<

# $(BUILD)/NAME.stamp stands for the folder $(BUILD)/NAME, whose files become embedded_NAME.
$(BUILD)/obj/embedded_%.o: $(BUILD)/%.stamp scene/embed.sh
	@mkdir -p $(@D)
	scene/embed.sh embedded_$* $(BUILD)/$* >$(@:.o=.c)
	$(CC) -I. -c -o $@ $(@:.o=.c)

$(NODE_MODULES): package.json package-lock.json
	npm ci --no-audit --no-fund

clean: ## Remove everything that was built
	rm -rf $(BUILD)

help: ## List these targets
	@grep -h '^[a-z-]*:.*## ' $(MAKEFILE_LIST) | sed 's/:.*## /\t/' | expand -t 16

-include scene/samples/rules.mk clients/rules.mk tests/rules.mk docker/rules.mk
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
