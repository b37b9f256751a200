# The programs that the end-to-end tests need.

# The server that the SDK's tests step on their own clock.
$(BUILD)/tests/stepped-server: $(call objects,tests/e2e/sdk) \
		$(patsubst %,$(BUILD)/obj/tests/%.o,server/server_fixture server/recording_fixture support/scene_builder) $(SERVER) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $(shell pkg-config --libs check) $(NET_LIBS) $(CORE_LIBS)

$(BUILD)/tests/solid-triangles: $(call objects,tests/e2e/scenes) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $(CORE_LIBS)

NEEDS.test-e2e += test
test test-e2e test-data: $(BUILD)/tests/stepped-server $(BUILD)/tests/solid-triangles
