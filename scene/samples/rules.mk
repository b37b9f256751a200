# The built-in scenes: generate.ts writes the manifest and meshes of each into $(BUILD)/NAME.

SAMPLES := workshop pump-room

$(BUILD)/generate-sample.mjs: $(wildcard scene/samples/*.ts scene/samples/*/*.ts) $(NODE_MODULES)
	@node_modules/.bin/esbuild scene/samples/generate.ts --bundle --platform=node --format=esm \
		--target=node18 --log-level=warning --outfile=$@

$(SAMPLES:%=$(BUILD)/%.stamp): $(BUILD)/%.stamp: $(BUILD)/generate-sample.mjs
	@rm -rf $(BUILD)/$*
	$(call brief,generate $(BUILD)/$*) node $< $* $(BUILD)/$*
	@touch $@
