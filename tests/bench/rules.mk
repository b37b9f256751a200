# Benchmarks. They print figures and judge nothing, so no check runs them.

.PHONY: bench-load
bench-load: $(BUILD)/holdfast ## Measure loading and baking on generated buildings
	@HOLDFAST_BUILD="$$(realpath $(BUILD))" node tests/bench/load.mjs
