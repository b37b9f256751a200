# The built-in workshop: generate.ts writes its manifest and meshes into $(BUILD)/workshop.

$(BUILD)/workshop.stamp: $(wildcard scene/samples/*) $(NODE_MODULES)
	@node_modules/.bin/esbuild scene/samples/generate.ts --bundle --platform=node --format=esm \
		--target=node18 --log-level=warning --outfile=$(BUILD)/generate-workshop.mjs
	@rm -rf $(BUILD)/workshop
	$(call brief,generate $(BUILD)/workshop) node $(BUILD)/generate-workshop.mjs $(BUILD)/workshop
	@touch $@
