# The container image.

NEEDS.test-image := image

.PHONY: test-image
test-image: | setup ## Build the image with buildah and try it; needs root, and no Docker engine
	docker/test-image.sh $(BUILD)/image $(DEBIAN)
