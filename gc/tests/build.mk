# Criterion gives each test a process, so each may start a heap: see check_embed. The tests start
# in the root of the source tree, and BUILD in the environment says where the products are.
$(call flags_for,gc/tests/,-Igc $(call library_flags,glib-2.0))

$(BUILD)/tests/gc: $(call objects,$(wildcard gc/tests/*.c) gc/core/machine.c) $(GC_CHECK_OBJECTS) $(GC_LIBRARY)
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(LINK) -o $@ $^ $(NEEDS_JEMALLOC) -lcriterion -ljansson -lglib-2.0 -Wl,-rpath,'$$ORIGIN/../lib'

$(BUILD)/tests/late_embedder: $(call objects,gc/tests/programs/late_embedder.c)
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(LINK) -o $@ $^ -ldl

.PHONY: check-gc
check-gc: $(BUILD)/tests/gc $(BUILD)/tests/late_embedder $(GC_TOOL)
	@BUILD='$(BUILD)' $< $(TEST_FLAGS)

# `make test` runs these once, with assertions. The VM's tests and the soak use the normal library.
.PHONY: check-gc-asserting
check-gc-asserting: asserting
	+@$(MAKE_ASSERTING) check-gc

CHECKS += check-gc-asserting
