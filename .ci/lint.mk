# The formatter and the linters.

C_FOLDERS := $(wildcard base collision scene world proto server clients tests)
C_SOURCES := $(call sources,$(C_FOLDERS))
C_HEADERS := $(sort $(shell find $(C_FOLDERS) -name '*.h'))
SHELL_SCRIPTS := $(wildcard .ci/run .ci/layers .ci/*.sh */*.sh tests/*/*.sh docker/package/*.sh docker/package/debian/p*)

LINTERS := lint-layers lint-format lint-tidy lint-js lint-types lint-shell
$(foreach goal,lint format $(LINTERS),$(eval NEEDS.$(goal) := test bench lint))

.PHONY: lint format $(LINTERS)
lint: $(LINTERS) ## Check the layers, and run clang-format, clang-tidy, ESLint, tsc and ShellCheck

format: | setup ## Format all C and C++
	$(call brief,clang-format) clang-format -i $(C_SOURCES) $(C_HEADERS)

lint-format: | setup
	$(call brief,clang-format) clang-format --dry-run --Werror $(C_SOURCES) $(C_HEADERS)

# Jolt is not packaged, so without JOLT=BUILD its adapter is only checked for its format.
COMPILED := $(filter-out $(if $(JOLT),,tests/bench/jolt.cc),$(C_SOURCES))
lint-tidy: $(COMPILED:%=$(BUILD)/tidy/%.passed)

# All that the tests and the linters have in common, after which they can run side by side.
NEEDS.compile := test bench
.PHONY: compile
compile: programs $(patsubst %,$(BUILD)/obj/%.o,$(basename $(COMPILED)))

# The analyzer chases pointers through a large heap, and is an eighth faster with that in huge pages.
TIDY := GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864 clang-tidy --quiet

# The object stands for the source and every header that it includes. Even on success clang-tidy
# counts the warnings that it hid in system headers, so its output is shown only on failure.
.SECONDEXPANSION:
$(C_SOURCES:%=$(BUILD)/tidy/%.passed): $(BUILD)/tidy/%.passed: % $(BUILD)/obj/$$(basename $$*).o .clang-tidy
	@mkdir -p $(@D)
	$(call brief,clang-tidy $<) $(TIDY) $< -- $(LANGUAGE$(suffix $<)) >$@ 2>&1 || { cat $@; rm $@; exit 1; }

lint-js: $(NODE_MODULES)
	npm run --silent lint

lint-types: $(NODE_MODULES)
	npm run --silent typecheck

lint-layers:
	.ci/layers

lint-shell: | setup
	shellcheck $(SHELL_SCRIPTS)
