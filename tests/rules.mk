# Tests. Each folder of Check tests becomes one program, with tests/support linked in.

SUITES := $(notdir $(wildcard $(addprefix tests/,collision import world proto server load)))
SUITE_PROGRAMS := $(addprefix $(BUILD)/tests/,$(SUITES))
CHECK_LIBS = $(shell pkg-config --libs check)

.SECONDEXPANSION:
$(BUILD)/tests/%: $$(call objects,tests/$$* tests/support) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $(CHECK_LIBS) $(NET_LIBS) $(CORE_LIBS)

# Keep the objects of test programs between runs.
.SECONDARY:

.PHONY: test-c test-e2e
test-c: $(SUITE_PROGRAMS) ## Run the C tests
	@set -e; for suite in $^; do $$suite; done

test-e2e: programs $(NODE_MODULES) ## Run the end-to-end tests
	HOLDFAST_BUILD=$(abspath $(BUILD)) node --test --test-concurrency=1 tests/e2e/*.test.mjs
