# The converter of other file formats. Its worker and libraries are among the web client's files.

CONVERT_SOURCES := clients/convert/build.mjs $(shell find clients/convert/src -type f)

$(BUILD)/libholdfast-server.a: $(BUILD)/obj/embedded_converter.o
$(BUILD)/converter.stamp: $(CONVERT_SOURCES) $(SDK_SOURCES) tsconfig.json $(NODE_MODULES)
	rm -rf $(BUILD)/convert
	node clients/convert/build.mjs $(BUILD)/convert $(BUILD)/converter/cli.js
	touch $@

$(BUILD)/web.stamp: $(BUILD)/converter.stamp
