# The server under ThreadSanitizer. Its clients are the ordinary build's.

NEEDS.test-threads := cluster
.PHONY: test-threads
test-threads: programs $(NODE_MODULES) ## Run the server under ThreadSanitizer and load, for TIME=N seconds three times
	@$(MAKE) BUILD=$(BUILD)/tsan WASM_OBJ=$(WASM_OBJ) SANITIZE=thread CFLAGS='-O1 -g1' CXXFLAGS='-O1 -g1' $(BUILD)/tsan/holdfast
	@HOLDFAST_THREADS_SECONDS=$(or $(TIME),30) $(call run_tests,$(call node_tests,threads))
