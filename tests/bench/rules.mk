# Benchmarks. They print figures and judge nothing, so no check runs them.

.PHONY: bench-load
bench-load: $(BUILD)/holdfast ## Measure loading and baking on generated buildings
	@HOLDFAST_BUILD="$$(realpath $(BUILD))" node tests/bench/load.mjs

JOLT_ADAPTER := $(BUILD)/obj/tests/bench/jolt.o
BENCH_OBJECTS := $(filter-out $(JOLT_ADAPTER) $(BUILD)/obj/tests/bench/server% $(BUILD)/obj/tests/bench/machines.o,$(call objects,tests/bench)) \
	$(patsubst %,$(BUILD)/obj/tests/support/%.o,exact jitter random scene_builder)
BENCH := $(BUILD)/tests/bench$(if $(JOLT),-jolt)

$(BUILD)/obj/tests/bench/bullet.o $(BUILD)/tidy/tests/bench/bullet.cc.passed: \
	private LANGUAGE.cc += $(patsubst -I%,-isystem %,$(shell pkg-config --cflags bullet))

$(BENCH): $(BENCH_OBJECTS) $(if $(JOLT),$(BUILD)/obj/jolt-peer.o) $(GRASPS) $(AUDIT) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $(ALLOCATOR) $(shell pkg-config --libs bullet check) $(CORE_LIBS)

# JOLT names a CMake build folder of Jolt. Its headers must be read with the flags that built it.
ifneq ($(JOLT),)
JOLT_FLAGS := $(patsubst -I%,-isystem %,$(shell \
	sed -nE 's/^CXX_(DEFINES|INCLUDES|FLAGS) = //p' '$(JOLT)/CMakeFiles/Jolt.dir/flags.make'))
ifeq ($(and $(JOLT_FLAGS),$(wildcard $(JOLT)/libJolt.a)),)
$(error JOLT must name the folder in which CMake and make built libJolt.a; '$(JOLT)' is not one)
endif
$(JOLT_ADAPTER): $(JOLT)/libJolt.a
$(JOLT_ADAPTER): private CXXFLAGS = $(JOLT_FLAGS)
$(BUILD)/tidy/tests/bench/jolt.cc.passed: private LANGUAGE.cc += $(filter-out -f% -W%,$(JOLT_FLAGS))

# Jolt's link-time optimisation is slow, so it is done once and not at every link.
$(BUILD)/obj/jolt-peer.o: $(JOLT_ADAPTER) $(JOLT)/libJolt.a
	$(call brief,link $@) $(CXX) $(JOLT_FLAGS) -r -flto-partition=none -flinker-output=nolto-rel -o $@ $^
endif

NEEDS.bench := test bench
.PHONY: bench
bench: $(BENCH) ## Measure walking and hands on DATA=FOLDER, against Bullet and JOLT=BUILD
	@$< --json $(BUILD)/bench.json $(ARGS) "$(DATA_FOLDER)"

$(BUILD)/tests/bench-machines: $(patsubst %,$(BUILD)/obj/tests/bench/%.o,machines timing) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $(ALLOCATOR) $(CORE_LIBS)

.PHONY: bench-machines
bench-machines: $(BUILD)/tests/bench-machines ## Measure a room's step with machines at rest, and with riders
	@$<

$(BUILD)/tests/server-bare: $(BUILD)/obj/tests/bench/server_bare.o
	@mkdir -p $(@D)
	$(LINK)

$(BUILD)/tests/server-room: $(patsubst %,$(BUILD)/obj/tests/%.o,bench/server_room server/server_fixture \
		support/scene_builder) $(SERVER) $(LOAD) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $(ALLOCATOR) $(shell pkg-config --libs check) $(NET_LIBS) $(CORE_LIBS)

NEEDS.bench-server := test
.PHONY: bench-server
bench-server: programs sdk $(BUILD)/tests/server-bare $(BUILD)/tests/server-room $(NODE_MODULES) ## Measure the server under load on DATA=FOLDER; ROWS='cost scale' picks some
	@HOLDFAST_BUILD="$$(realpath $(BUILD))" node tests/bench/server.mjs "$(DATA_FOLDER)" $(ROWS)

.PHONY: bench-recording
bench-recording: programs $(NODE_MODULES) ## Measure the size of recordings of simulated users
	@HOLDFAST_BUILD="$$(realpath $(BUILD))" node tests/bench/recording.mjs

.PHONY: bench-sdk
bench-sdk: programs sdk ## Measure the SDK's time in a frame
	@HOLDFAST_BUILD="$$(realpath $(BUILD))" node tests/bench/sdk.mjs

# Each section's command is a make of its own. The set-up runs here, so that its messages stay off the page.
NEEDS.figures = $(NEEDS.setup)
.PHONY: figures
figures: programs sdk ## Measure SECTIONS='server replay', or all, and write them into docs/performance.md
	@node tests/bench/figures.mjs docs/performance.md $(SECTIONS)
