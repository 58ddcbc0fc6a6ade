# The examples are built as a user builds them: from the installed headers, through pkg-config.
GC_PACKAGE := $(BUILD)/lib/pkgconfig/gclab.pc
gc_package = $$(PKG_CONFIG_PATH='$(abspath $(dir $(GC_PACKAGE)))' pkg-config $(1) gclab)
BUILD_EXAMPLE = $(CC) $(WARNINGS) -g $(ASSERTIONS) $(SANITIZERS) $(call gc_package,--cflags) $< -o $@

EXAMPLE_SOURCES := $(wildcard examples/*.c examples/tutorial/*)
PLUGIN_SOURCES := $(filter-out examples/embed.c,$(filter %.c,$(EXAMPLE_SOURCES))) \
    $(wildcard gc/tests/plugins/*.c gc/tests/plugins/released/*.c)
EXAMPLES := $(PLUGIN_SOURCES:%.c=$(BUILD)/obj/%.so) $(BUILD)/obj/examples/embed

$(call flags_for,examples/,-Igc/include)

$(GC_PACKAGE): gc/gclab.pc.in Makefile
	@mkdir -p $(@D)
	@sed 's/@VERSION@/$(VERSION)/' $< > $@

$(BUILD)/obj/%.so: %.c $(EXAMPLE_SOURCES) $(wildcard gc/tests/plugins/*.h) $(GC_PACKAGE) $(GC_HEADERS)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(BUILD_EXAMPLE) -shared

$(BUILD)/obj/examples/embed: examples/embed.c $(GC_PACKAGE) $(GC_HEADERS) $(GC_LIBRARY)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(BUILD_EXAMPLE) $(call gc_package,--libs) $(NEEDS_JEMALLOC)

INSTALLED_EXAMPLES := $(EXAMPLE_SOURCES:%=$(BUILD)/share/gclab/%)
$(INSTALLED_EXAMPLES): $(BUILD)/share/gclab/%: %
	@install -D -m 644 $< $@

PRODUCTS += $(GC_PACKAGE) $(INSTALLED_EXAMPLES)
check-gc: $(EXAMPLES)

# The suite `barriers` runs this one.
BARRIERS_PLUGIN := $(BUILD)/libexec/gclab/barriers.so
$(BARRIERS_PLUGIN): $(BUILD)/obj/examples/barriers.so
	@install -D $< $@

PRODUCTS += $(BARRIERS_PLUGIN)
check-bench: $(BARRIERS_PLUGIN)
