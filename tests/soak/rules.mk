# The soak. Its short form is among the end-to-end tests.

.PHONY: soak
soak: programs $(NODE_MODULES) ## Check for leaks and errors under mixed traffic: MINUTES=20 of USERS=200
	@HOLDFAST_BUILD="$$(realpath $(BUILD))" node tests/soak/main.mjs $(or $(MINUTES),20) $(or $(USERS),200)
