# What the server carries (its API's description and its scripts for Redis), and running the server from the checkout.

# A copy made only to build from may have no docs.
$(BUILD)/libholdfast-server.a: $(BUILD)/obj/embedded_openapi.o
$(BUILD)/openapi.stamp: $(wildcard docs/openapi.json)
	@mkdir -p $(BUILD)/openapi
	@$(if $^,cp $^ $(BUILD)/openapi/)
	@touch $@

$(BUILD)/libholdfast-server.a: $(BUILD)/obj/embedded_redis.o
$(BUILD)/redis.stamp: server/storage/redis/rooms.lua server/storage/redis/scenes.lua
	@mkdir -p $(BUILD)/redis
	@cp $^ $(BUILD)/redis/
	@touch $@

# The page and the solver are gzipped once, here.
$(BUILD)/libholdfast-server.a: $(BUILD)/obj/embedded_web-gzipped.o $(BUILD)/obj/embedded_solver-gzipped.o
$(BUILD)/web-gzipped.stamp $(BUILD)/solver-gzipped.stamp: $(BUILD)/%-gzipped.stamp: $(BUILD)/%.stamp
	@rm -rf $(@:.stamp=) && cp -r $(BUILD)/$* $(@:.stamp=)
	$(call brief,compress $(BUILD)/$*) find $(@:.stamp=) -type f -exec sh -ec 'for file; do gzip -n "$$file"; mv "$$file.gz" "$$file"; done' - {} +
	@touch $@

# Rooms, uploads, and the secret and certificates of run-lan. `make clean` leaves it alone.
STATE ?= .holdfast

.PHONY: run run-lan
run run-lan: export HOLDFAST_DATA ?= $(STATE)/data

run: programs ## Serve the workshop on loopback; ARGS='--port 8000 plant.glb' goes to `holdfast serve`
	@exec $(BUILD)/holdfast serve $(ARGS)

run-lan: programs ## The same for headsets on this network, over HTTPS; takes ADDRESS= and ROOM=
	@exec server/run-lan.sh $(BUILD)/holdfast '$(STATE)' '$(ADDRESS)' '$(or $(ROOM),lobby)' $(ARGS)
