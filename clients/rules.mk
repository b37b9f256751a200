# The SDK and the web client.

SDK_SOURCES := $(wildcard clients/js/*.json) $(shell find clients/js/src -type f)
WEB_SOURCES := $(shell find clients/web -type f)
THREE_LIBS := node_modules/three/examples/jsm/libs
WEB_DECODERS := $(addprefix $(THREE_LIBS)/,draco/gltf/draco_decoder.wasm draco/gltf/draco_wasm_wrapper.js \
	basis/basis_transcoder.wasm basis/basis_transcoder.js)
HAND_LICENCE := node_modules/@webxr-input-profiles/assets/LICENSE.md
# Embeds the hands' meshes in a script, which then has to carry their licence.
WITH_HANDS := --loader:.glb=binary \
	--banner:js="$$(printf '/*! The hand meshes are from @webxr-input-profiles/assets.\n\n%s\n*/' "$$(cat $(HAND_LICENCE))")"
BUNDLE_PAGE = node_modules/.bin/esbuild --outdir=$(BUILD)/web --bundle --minify --format=esm --target=es2022 --log-level=warning $(WITH_HANDS)
# What the page shares with its upload code is split off. The browser is told to fetch that beside app.js, and not after it.
PRELOADS = grep -o 'chunk-[A-Z0-9]*\.js' $(BUILD)/web/app.js | sort -u | xargs printf '<link rel="modulepreload" href="%s" />'

$(BUILD)/web.stamp: $(WEB_SOURCES) $(SDK_SOURCES) tsconfig.json clients/rules.mk $(NODE_MODULES)
	rm -rf $(BUILD)/web
	mkdir -p $(BUILD)/web/decoders
	$(BUNDLE_PAGE) --splitting --external:ws app=clients/web/src/main.ts app=clients/web/style.css
	$(BUNDLE_PAGE) replay=clients/web/src/replay/main.ts replay=clients/web/replay.css
	cp clients/web/*.html $(BUILD)/web/
	sed -i "s|</head>|$$($(PRELOADS))&|" $(BUILD)/web/index.html
	cp $(WEB_DECODERS) $(BUILD)/web/decoders/
	cp -r $(BUILD)/convert $(BUILD)/web/
	touch $@

clients/js/dist/index.js: $(SDK_SOURCES) tsconfig.json clients/js/build.mjs $(NODE_MODULES)
	node clients/js/build.mjs

.PHONY: sdk
sdk: clients/js/dist/index.js ## Build the holdfast-client package in clients/js
test test-e2e test-data: sdk

NEEDS.bench-replay := browser
.PHONY: bench-replay
bench-replay: programs $(NODE_MODULES) ## Measure seeks in an hour's recording of USERS=N, in Chromium
	@HOLDFAST_BUILD="$$(realpath $(BUILD))" node tests/bench/replay.mjs $(USERS)
