# The long form of a test in tests/e2e/server-store.test.mjs.

.PHONY: test-kills
test-kills: programs $(NODE_MODULES) ## Kill the server KILLS=100 times as it writes, and check its store
	@HOLDFAST_BUILD="$$(realpath $(BUILD))" node tests/server/kills.mjs $(or $(KILLS),100) $(or $(SEED),1)
