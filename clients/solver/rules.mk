# The codec and the solver as WebAssembly, which the server hands to the SDK.

# Debian 12's plain clang is too old.
WASM_CC ?= $(eval WASM_CC := $(shell command -v clang-19 || echo clang))$(WASM_CC)
WASI_SYSROOT ?= /usr
SOLVER_SOURCES := $(filter-out collision/geometry/simd/avx2.c proto/packed/packed.c,\
	$(call sources,collision proto/packed clients/solver)) \
	base/buffer.c base/list.c base/utf8.c $(patsubst %,proto/%.c,fault names from_view plain/server_encode plain/writer)
# No sanitizer touches these, so a sanitized build takes those of the ordinary one.
WASM_OBJ ?= $(BUILD)/obj/wasm
SOLVER_OBJECTS := $(SOLVER_SOURCES:%.c=$(WASM_OBJ)/%.o)
WASM_TARGET = --target=wasm32-wasi --sysroot=$(WASI_SYSROOT) -msimd128 -mbulk-memory -mnontrapping-fptoint -mcpu=mvp -msign-ext
WASM_FEATURES := --enable-simd --enable-bulk-memory --enable-nontrapping-float-to-int --enable-sign-ext

# The kernel's loops are where the time goes. The rest is a download first.
WASM_OPTIMISE = -Oz -flto
$(WASM_OBJ)/collision/geometry/simd/baseline.o: WASM_OPTIMISE = -O2
# The optimizer must not take the allocator's own code for calls of it.
$(WASM_OBJ)/clients/solver/heap.o: WASM_OPTIMISE = -Oz -fno-builtin-malloc -fno-builtin-free
WASM_SCALAR := -fno-vectorize -fno-slp-vectorize
# Each of these optimisations makes the module longer.
WASM_LINK_OPTIMISE := $(addprefix -Xlinker -mllvm=,-vectorize-loops=false -vectorize-slp=false -disable-lsr -disable-machine-cse \
	-disable-machine-licm -disable-licm-promotion -enable-pre=false -enable-load-pre=false -inline-threshold=-10)

# msgpack-c's writer is all in its headers, which serve any target.
$(WASM_OBJ)/%.o: %.c clients/solver/rules.mk | setup
	@mkdir -p $(@D)
	$(call brief,compile $< to WebAssembly) $(WASM_CC) $(WASM_TARGET) $(WASM_OPTIMISE) $(WASM_SCALAR) \
		-std=c17 -I. -D_GNU_SOURCE -DNDEBUG -idirafter $(shell pkg-config --variable=includedir $(MSGPACK)) $(ARITHMETIC) \
		-fvisibility=hidden -MMD -MP -c -o $@ $<

$(BUILD)/solver.stamp: $(SOLVER_OBJECTS)
	@mkdir -p $(BUILD)/solver
	$(call brief,link $(BUILD)/solver/solver.wasm) $(WASM_CC) $(WASM_TARGET) -nostdlib -nodefaultlibs \
		-o $(BUILD)/solver/solver.wasm $^ -lc $(WASM_LINK_OPTIMISE) \
		-Wl,--no-entry,--export-dynamic,--strip-all,--compress-relocations,--stack-first,-z,stack-size=1048576
	@wasm-opt $(WASM_FEATURES) --flatten --rereloop -Oz --merge-similar-functions -Oz --low-memory-unused -o $(BUILD)/solver/solver.wasm $(BUILD)/solver/solver.wasm
	@touch $@
