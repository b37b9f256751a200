# Running the server from the checkout.

.PHONY: run
run: programs ## Serve the workshop on loopback; ARGS='--port 8000 plant.glb' goes to `holdfast serve`
	@exec $(BUILD)/holdfast serve $(ARGS)
