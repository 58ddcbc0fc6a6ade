# make install, make uninstall and make dist, and their tests.

MANUAL := $(BUILD)/share/man/man1/gclab.1
ARCHIVE := $(BUILD)/gclab-$(VERSION).tar.gz
PAGES := $(patsubst docs/%,$(BUILD)/share/doc/gclab/%,$(filter-out docs/gclab.1,$(shell find docs -type f)))
PRODUCTS += $(MANUAL) $(PAGES)
CHECKS += check-installed

$(MANUAL): docs/gclab.1 Makefile
	@mkdir -p $(@D)
	@sed 's/@VERSION@/$(VERSION)/' $< >$@

$(PAGES): $(BUILD)/share/doc/gclab/%: docs/%
	@install -D -m 644 $< $@

.PHONY: install install-files uninstall dist check-installed check-install

# The shell leaves the tilde of PREFIX=~/gclab alone.
install-files uninstall: export DESTINATION = \
    $(DESTDIR)$(if $(filter ~/%,$(firstword $(PREFIX))),$(HOME)$(PREFIX:~%=%),$(PREFIX))

install: setup
	@$(MAKE) install-files

install-files: all
	@cd $(BUILD) && find bin lib libexec include share -type f | while read -r file; do \
	    mode=644; [ ! -x "$$file" ] || mode=755; \
	    (cd "$(CURDIR)" && install -D -m $$mode "$(BUILD)/$$file" "$$DESTINATION/$$file") || exit; \
	done
	@echo "Installed $$DESTINATION/bin/gclab"

uninstall:
	@cd "$$DESTINATION" && rm -rfv bin/gclab lib/libgclab.so lib/gclab lib/pkgconfig/gclab.pc \
	    libexec/gclab libexec/gclab-harness include/gclab share/gclab share/doc/gclab share/man/man1/gclab.1

# The files that git tracks, as they are now, and the name of their commit.
dist:
	@mkdir -p $(BUILD)
	@git ls-files -z >$(BUILD)/dist-files
	@echo '$(COMMIT)' >$(BUILD)/.commit
	@tar --create --gzip --file $(ARCHIVE) --owner=0 --group=0 \
	    --transform 's,^,gclab-$(VERSION)/,S' --null --files-from $(BUILD)/dist-files \
	    --directory $(BUILD) .commit
	@echo "Wrote $(ARCHIVE)"

check-installed: all
	@$(if $(SANITIZE),true,bench/tests/install.sh build $(BUILD))

# Builds twice from nothing.
check-install: dist
	@bench/tests/install.sh archive $(ARCHIVE)
	@bench/tests/install.sh clone .

# Needs root.
.PHONY: check-debian
check-debian:
	@bench/tests/debian.sh $(BUILD)/debian
