# Tests of the compiler's parts, on graphs that are built by hand. No VM is started.
COMPILER_TEST := $(BUILD)/tests/compiler

$(COMPILER_TEST): $(call objects,$(wildcard vm/tests/compiler/*.c)) $(VM_OBJECTS) | $(GC_LIBRARY)
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(LINK) $^ $(VM_LINK) -lcriterion -Wl,-rpath,'$$ORIGIN/../lib' -o $@

CHECKS += check-compiler
.PHONY: check-compiler
check-compiler: $(COMPILER_TEST)
	@$< $(TEST_FLAGS)
