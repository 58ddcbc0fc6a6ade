GC_TOOL := $(BUILD)/libexec/gclab/gc-tool
GC_CHECK_OBJECTS := $(call objects,$(filter-out gc/check/tool.c,$(wildcard gc/check/*.c)))

$(GC_TOOL): $(call objects,gc/check/tool.c) $(GC_CHECK_OBJECTS) $(GC_LIBRARY)
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(LINK) -o $@ $^ $(NEEDS_JEMALLOC) -Wl,-rpath,'$$ORIGIN/../../lib'

PRODUCTS += $(GC_TOOL)
