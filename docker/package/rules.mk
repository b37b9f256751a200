# Installing, and the Debian package.

PREFIX ?= /usr/local
DEBDIR ?= $(BUILD)

NEEDS.deb := deb
NEEDS.test += deb
NEEDS.test-e2e += deb
NEEDS.test-deb := deb chroot

# Through the environment, so that a folder may have any character in its name.
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)

.PHONY: install uninstall deb test-deb
install: programs ## Install under PREFIX=/usr/local, staged in DESTDIR if that is given
	@docker/package/install.sh add $(BUILD)

uninstall: ## Remove what install put under the same PREFIX and DESTDIR
	@docker/package/install.sh remove

deb: programs | setup ## Build a package for this release of Debian, in build/
	@docker/package/deb.sh $(BUILD) $(VERSION) "$(DEBDIR)"

test-deb: deb ## Install the package in a throwaway Debian and try it; needs root
	docker/package/test-deb.sh "$(DEBDIR)/holdfast_$(VERSION)_$$(dpkg --print-architecture).deb"
