# Tests. Each folder of Check tests becomes one program, with tests/support linked in.

SUITES := $(filter-out support audit grasps bench fuzz,$(patsubst tests/%/,%,$(sort $(dir $(wildcard tests/*/*.c)))))
# These read files from outside the repository, so only test-data runs them.
DATA_SUITES := $(filter recordings,$(SUITES))
suite_programs = $(addprefix $(BUILD)/tests/,$(1))
C_TESTS := $(call suite_programs,$(filter-out $(DATA_SUITES),$(SUITES)))
DATA_TESTS := $(call suite_programs,$(DATA_SUITES))
AUDIT := $(BUILD)/libholdfast-audit.a
GRASPS := $(BUILD)/libholdfast-grasps.a

.SECONDEXPANSION:
$(C_TESTS) $(DATA_TESTS): $(BUILD)/tests/%: $$(call objects,tests/$$* tests/support) $$(TESTED.$$*) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $(shell pkg-config --libs check) $(NET_LIBS) $(CORE_LIBS)

# What a suite links with besides the core.
TESTED.server := $(SERVER)
TESTED.load := $(LOAD)
TESTED.world := $(AUDIT)
TESTED.recordings := $(patsubst %,$(BUILD)/obj/tests/server/%.o,server_fixture recording_fixture) $(SERVER) $(GRASPS) $(AUDIT)

$(AUDIT): $(call objects,tests/audit)
$(GRASPS): $(call objects,tests/grasps)
$(AUDIT) $(GRASPS):
	$(ARCHIVE)

$(BUILD)/tests/audit: $(patsubst %,$(BUILD)/obj/tests/support/%.o,exact random scene_builder) $(AUDIT) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $(shell pkg-config --libs check) $(CORE_LIBS)

NEEDS.audit := test
.PHONY: audit
audit: $(BUILD)/tests/audit ## Check random and led walkers in SCENES='a.glb b.obj', for MOVES=N in each; MACHINES=1 runs their machines
	@$< $(if $(MACHINES),--machines) $(if $(MOVES),--moves $(MOVES)) $(if $(SEED),--seed $(SEED)) $(SCENES)

$(BUILD)/tests/grasp-suite: $(patsubst %,$(BUILD)/obj/tests/support/%.o,exact jitter random scene_builder) \
		$(GRASPS) $(AUDIT) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $(shell pkg-config --libs check) $(CORE_LIBS)

NEEDS.grasp-suite := test
.PHONY: grasp-suite
grasp-suite: $(BUILD)/tests/grasp-suite ## Take the objects in DATA=FOLDER with its recorded hands, ROUNDS=N times
	@$< "$(DATA_FOLDER)" $(or $(ROUNDS),30) $(or $(SEED),1)

node_tests = $(sort $(shell find $(1:%=tests/%) -name '*.test.mjs'))
# These start first, so that none of them is left to run alone at the end.
LONGEST := %/world %/server %/pump-room.test.mjs %/browser/machines.test.mjs %/riding.test.mjs \
	%/failover.test.mjs %/protocol-connections.test.mjs %/load.test.mjs \
	%/cluster-redis.test.mjs %/package.test.mjs %/install.test.mjs %/soak.test.mjs %/example.test.mjs
run_tests = HOLDFAST_BUILD="$$(realpath $(BUILD))" node tests/run.mjs \
	$(foreach pattern,$(LONGEST),$(filter $(pattern),$(1))) $(filter-out $(LONGEST),$(1))

NEEDS.test := test browser cluster
NEEDS.test-c := test cluster
NEEDS.test-e2e := browser cluster
NEEDS.test-sanitize := test sanitize cluster
NEEDS.test-data := test
NEEDS.setup += sanitize cluster deb

.PHONY: test test-c test-e2e test-sanitize test-data
# The SDK is first because it is the build's longest step.
test: sdk $(C_TESTS) programs $(NODE_MODULES) ## Run the C tests, the end-to-end tests and the cluster's
	@$(call run_tests,$(C_TESTS) $(call node_tests,e2e cluster))

test-c: $(C_TESTS) ## Run the C tests
	@$(call run_tests,$(C_TESTS))

test-e2e: programs $(NODE_MODULES) ## Run the end-to-end tests
	@$(call run_tests,$(call node_tests,e2e))

# One build serves these tests and the fuzzers, which only clang can link.
SANITIZED := BUILD=$(BUILD)/asan WASM_OBJ=$(WASM_OBJ) CC=clang CXX=clang++ SANITIZE=address,undefined FUZZABLE=1

# What they have in common comes first, so that two of them can be goals at once.
.PHONY: sanitized-core
sanitized-core: $(NODE_MODULES) $(SOLVER_OBJECTS) | setup
	@$(MAKE) -s $(SANITIZED) $(addprefix $(BUILD)/asan/,libholdfast.a libholdfast-server.a obj/tests/support/random.o obj/tests/fuzz/null_offset.o)

test-sanitize: sanitized-core ## Run the C tests under ASan and UBSan
	@UBSAN_OPTIONS=$${UBSAN_OPTIONS:-print_stacktrace=1} $(MAKE) $(SANITIZED) test-c

DATA_GOAL := $(firstword $(filter bench-server test-data grasp-suite bench,$(MAKECMDGOALS)))
ifneq ($(DATA_GOAL),)
DATA_FOLDER := $(shell [ -d "$(DATA)" ] && realpath "$(DATA)")
ifeq ($(DATA_FOLDER),)
$(error $(DATA_GOAL) needs DATA=FOLDER, the folder of test files$(if $(DATA),; '$(DATA)' is not a folder))
endif
endif

test-data: export HOLDFAST_TEST_DATA := $(DATA_FOLDER)
test-data: $(DATA_TESTS) programs $(NODE_MODULES) ## Run the tests on outside files, in DATA=FOLDER
	@$(call run_tests,$(DATA_TESTS) $(call node_tests,data))
