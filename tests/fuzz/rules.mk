# libFuzzer targets for the parsers: one program for each file in targets/.

FUZZ_TARGETS := $(basename $(notdir $(wildcard tests/fuzz/targets/*.c)))
fuzzers = $(patsubst %,$(BUILD)/asan/fuzz/%,$(1))

NEEDS.fuzz := sanitize
NEEDS.test-fuzz := sanitize

.PHONY: fuzzers fuzz test-fuzz
fuzzers: sanitized-core
	@$(MAKE) -s $(SANITIZED) $(call fuzzers,$(FUZZ_TARGETS) seeds.stamp)

fuzz: fuzzers ## Fuzz each parser, or TARGETS='obj gltf', for TIME=N seconds of CPU
	@tests/fuzz/run.sh $(BUILD)/asan/fuzz $(or $(TIME),60) $(or $(TARGETS),$(FUZZ_TARGETS))

test-fuzz: fuzzers ## Fuzz each parser briefly, with the same inputs every time
	@tests/fuzz/run.sh $(BUILD)/asan/fuzz brief $(FUZZ_TARGETS)

# The rest is for the sanitized build.
ifneq ($(FUZZABLE),)
FUZZ_OBJ := $(BUILD)/obj/tests/fuzz

SANITIZERS += -fsanitize-recover=pointer-overflow
override LDFLAGS += -fuse-ld=lld -Wl,--wrap=__ubsan_handle_pointer_overflow
$(C_TESTS) $(patsubst %,$(BUILD)/fuzz/%,$(FUZZ_TARGETS) make_seeds make_stored_seeds): $(FUZZ_OBJ)/null_offset.o

# Only what is being fuzzed guides the search, which also keeps the solver's tests quick.
COVERAGE := -fsanitize-coverage=inline-8bit-counters,pc-table
$(BUILD)/obj/scene/bake/%.o: private SANITIZERS += $(COVERAGE)
$(BUILD)/obj/base/%.o $(BUILD)/obj/proto/%.o $(BUILD)/obj/scene/import/%.o: private SANITIZERS += $(COVERAGE),trace-cmp

STORED_READERS := server/room/saved_room server/http/api/replay $(addprefix server/recording/,block file_reader) \
	$(addprefix world/,migration saving objects)
$(STORED_READERS:%=$(BUILD)/obj/%.o): private SANITIZERS += $(COVERAGE),trace-cmp

$(BUILD)/obj/proto/plain/reader.o: private SANITIZERS += -DSEPARATE_ALLOCATIONS

# This check needs the sanitizers' C++ runtime, whose `new` aborts where the real one would throw.
$(BUILD)/obj/scene/import/gltf/draco.o: private SANITIZERS += -fno-sanitize=vptr

$(FUZZ_OBJ)/lazy_document.o: scene/import/document.c $(BUILD)/obj/scene/import/document.o
	@mkdir -p $(@D)
	$(call brief,compile $< for fuzzing) $(CC) $(LANGUAGE.c) $(SANITIZERS) $(COVERAGE) $(CFLAGS) \
		-DLEAST_LIST_BYTES=200 -c -o $@ $<

$(FUZZ_TARGETS:%=$(BUILD)/fuzz/%): $(BUILD)/fuzz/%: $(FUZZ_OBJ)/targets/%.o $(FUZZ_OBJ)/engine.o $(FUZZ_OBJ)/parts.o $(CORE)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer $(if $(filter $(SERVER),$^),$(NET_LIBS)) $(CORE_LIBS)

$(addprefix $(BUILD)/fuzz/,room recording make_stored_seeds): $(FUZZ_OBJ)/served_scenes.o $(SERVER)
$(addprefix $(BUILD)/fuzz/,plain packed recording): $(FUZZ_OBJ)/messages.o
$(BUILD)/fuzz/gltf $(BUILD)/fuzz/manifest $(BUILD)/fuzz/obj: $(FUZZ_OBJ)/folder.o $(FUZZ_OBJ)/lazy_document.o \
	$(BUILD)/obj/tests/support/random.o
$(BUILD)/fuzz/gltf $(BUILD)/fuzz/manifest: $(FUZZ_OBJ)/mutator.o $(FUZZ_OBJ)/json_mutation.o

$(BUILD)/fuzz/make_seeds: $(FUZZ_OBJ)/make_seeds.o $(CORE)
	@mkdir -p $(@D)
	$(LINK) $(CORE_LIBS)

$(BUILD)/fuzz/make_stored_seeds: $(FUZZ_OBJ)/make_stored_seeds.o $(CORE)
	@mkdir -p $(@D)
	$(LINK) $(NET_LIBS) $(CORE_LIBS)

STORED_RECORDING := tests/e2e/recordings/1.hfr
$(BUILD)/fuzz/seeds.stamp: $(BUILD)/fuzz/make_seeds $(BUILD)/fuzz/make_stored_seeds $(BUILD)/workshop.stamp $(wildcard tests/fuzz/seeds/*/*)
	@rm -rf $(@D)/seeds && mkdir -p $(FUZZ_TARGETS:%=$(@D)/seeds/%)
	@cp -R tests/fuzz/seeds $(@D) && cp $(BUILD)/workshop/block.glb $(@D)/seeds/gltf
	$(call brief,generate $(@D)/seeds) $< $(@D)/seeds
	@$(BUILD)/fuzz/make_stored_seeds $(@D)/seeds $(STORED_RECORDING) && cp $(STORED_RECORDING) $(@D)/seeds/recording
	@touch $@
endif
