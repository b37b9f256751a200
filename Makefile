# Builds, runs and tests Holdfast. `make help` lists the targets.

VERSION := 0.1.0
BUILD ?= build
# SANITIZE=address,undefined builds with those sanitizers and the system's allocator.
SANITIZE ?=
# WERROR=1 turns the compiler's warnings into errors.
WERROR ?=

# Use every core, unless -j says otherwise or `clean` would race with the other goals.
ifeq ($(MAKELEVEL)$(filter clean,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(shell nproc)
endif
MAKEFLAGS += --no-print-directory --no-builtin-rules

# Stack traces need only line numbers, which compile faster. For a debugger, use CFLAGS='-O2 -g'.
CFLAGS ?= -O2 -g1
CXXFLAGS ?= -O2 -g1
# A variable may take its type's name, which Clang's -Wshadow allows and GCC's does not.
SHADOW := $(if $(findstring clang,$(shell $(CC) --version 2>/dev/null)),-Wshadow,-Wshadow=local)
WARNINGS := -Wall -Wextra $(SHADOW) -Wconversion -Wno-sign-conversion \
	-Werror=enum-conversion -Werror=enum-compare $(if $(WERROR),-Werror)
# Contraction would round differently on each target, and errno would keep sqrt out of line.
ARITHMETIC := -ffp-contract=off -fno-math-errno
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)

# Expanded only when used, since the set-up may have yet to install these. What every compile needs is then kept.
MSGPACK = $(eval MSGPACK := $(shell pkg-config --exists msgpack-c && echo msgpack-c || echo msgpack))$(MSGPACK)
CORE_PACKAGES = jansson $(MSGPACK)
NET_PACKAGES = libwebsockets libuv openssl sqlite3 hiredis zlib libdeflate
PACKAGE_FLAGS = $(eval PACKAGE_FLAGS := $(shell pkg-config --cflags $(CORE_PACKAGES) $(NET_PACKAGES)))$(PACKAGE_FLAGS)
INCLUDES = -I. -D_GNU_SOURCE -DHOLDFAST_VERSION='"$(VERSION)"' $(patsubst -I%,-isystem %,$(PACKAGE_FLAGS))
CORE_LIBS = $(shell pkg-config --libs $(CORE_PACKAGES)) -lmeshoptimizer -ldraco -lstdc++ -lm -pthread
NET_LIBS = $(shell pkg-config --libs $(NET_PACKAGES))
ALLOCATOR := $(if $(SANITIZE),,-Wl,--push-state,--no-as-needed -ljemalloc -Wl,--pop-state)

# What the compiler and clang-tidy must agree on, by the file's suffix.
LANGUAGE.c = -std=c17 $(INCLUDES) $(CPPFLAGS) $(ARITHMETIC)
LANGUAGE.cc = -std=c++17 $(INCLUDES) $(CPPFLAGS)

# Prints one short line in place of a long command. V=1 prints the command.
brief = $(if $(V),,@echo '  $(1)';)
LINK = $(call brief,link $@) $(CC) $(SANITIZERS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^)
ARCHIVE = $(call brief,archive $@) rm -f $@ && $(AR) rcs $@ $^

sources = $(sort $(if $(wildcard $(1)),$(shell find $(wildcard $(1)) -name '*.c' -o -name '*.cc')))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(call sources,$(1))))

CORE := $(BUILD)/libholdfast.a
SERVER := $(BUILD)/libholdfast-server.a
LOAD := $(BUILD)/libholdfast-load.a
NODE_MODULES := node_modules/.package-lock.json

.PHONY: all programs setup clean help always
.DELETE_ON_ERROR:

all: programs ## Build build/holdfast and build/holdfast-load
programs: $(BUILD)/holdfast $(BUILD)/holdfast-load

# A program's own code is a library too, so that its tests can link with all of it but main.
$(BUILD)/holdfast: $(SERVER) $(CORE)
	$(LINK) $(ALLOCATOR) $(NET_LIBS) $(CORE_LIBS)

$(BUILD)/holdfast-load: $(LOAD) $(CORE)
	$(LINK) $(ALLOCATOR) $(NET_LIBS) $(CORE_LIBS)

$(CORE): $(call objects,base collision scene world proto) $(BUILD)/obj/embedded_workshop.o $(BUILD)/obj/embedded_pump-room.o
$(SERVER): $(call objects,server) $(BUILD)/obj/embedded_web.o $(BUILD)/obj/embedded_solver.o
$(LOAD): $(call objects,clients/load)
$(CORE) $(SERVER) $(LOAD):
	$(ARCHIVE)

$(BUILD)/obj/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(call brief,compile $<) $(CC) $(LANGUAGE.c) $(WARNINGS) $(SANITIZERS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/%.o: %.cc $(BUILD)/flags
	@mkdir -p $(@D)
	$(call brief,compile $<) $(CXX) $(LANGUAGE.cc) $(WARNINGS) $(SANITIZERS) $(CXXFLAGS) -MMD -MP -c -o $@ $<

# $(BUILD)/NAME.stamp stands for the folder $(BUILD)/NAME, whose files become embedded_NAME.
$(BUILD)/obj/embedded_%.o: $(BUILD)/%.stamp base/embed.sh base/embedded.h
	@mkdir -p $(@D)
	$(call brief,embed $(BUILD)/$*) base/embed.sh embedded_$(subst -,_,$*) $(BUILD)/$* >$(@:.o=.c)
	@$(CC) -I. -c -o $@ $(@:.o=.c)

# Rewritten only when the flags change, so that everything is then compiled again.
ALL_FLAGS = $(CC) $(CXX) $(LANGUAGE.c) $(WARNINGS) $(SANITIZERS) $(CFLAGS) $(CXXFLAGS) $(LDFLAGS)
$(BUILD)/flags: always | setup
	@mkdir -p $(@D)
	@flags='$(subst ','\'',$(ALL_FLAGS))'; echo "$$flags" | cmp -s - $@ || echo "$$flags" >$@

$(NODE_MODULES): package-lock.json | setup
	npm ci --include=dev --ignore-scripts --no-audit --no-fund

# A goal that needs more than the build does names its jobs in NEEDS.GOAL. One run of the script
# then serves all the goals, since two of apt cannot run at once.
NEEDS.setup := test bench browser lint
setup: ## Install all that the build, the tests and the linters need
	@.ci/setup.sh $(sort build $(foreach goal,$(MAKECMDGOALS),$(NEEDS.$(goal))))

clean: ## Remove everything that was built
	rm -rf $(BUILD)

help: ## List these targets
	@grep -h '^[a-z0-9-]*:.*## ' $(MAKEFILE_LIST) | sed 's/:.*## /\t/' | expand -t 16

include scene/samples/rules.mk server/rules.mk clients/rules.mk clients/convert/rules.mk clients/solver/rules.mk .ci/lint.mk
# A copy made only to build from, such as the image's, has none of these.
-include tests/rules.mk $(wildcard tests/*/rules.mk) docker/rules.mk $(wildcard docker/*/rules.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
