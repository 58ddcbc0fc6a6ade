# Checks that take too long, or too much memory, for `make test`.
.PHONY: check-gc-load check-gc-threads check-gc-addresses

$(BUILD)/tests/gc-load: $(call objects,gc/tests/load/load_test.c gc/tests/pauses.c) \
                        $(GC_CHECK_OBJECTS) $(GC_LIBRARY)
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(LINK) -o $@ $^ -lcriterion -lglib-2.0 -Wl,-rpath,'$$ORIGIN/../lib'

# It needs 10 GB of memory.
check-gc-load: $(BUILD)/tests/gc-load
	@$< --jobs 1 $(TEST_FLAGS)

# The conformance suite under the sanitizers, on all the collectors or on COLLECTORS='a b'.
define check_sanitized
+@$(MAKE) BUILD=$(BUILD)/$(1) SANITIZE=$(2) $(BUILD)/$(1)/libexec/gclab/gc-tool
@set -e; tool=$(BUILD)/$(1)/libexec/gclab/gc-tool; \
for name in $(or $(COLLECTORS),$$($$tool collectors | cut -d' ' -f1)); do \
    TSAN_OPTIONS=halt_on_error=1 $$tool check $$name --timeout 900 -XX:ParallelGCThreads=4 $(3); \
done
endef

check-gc-threads:
	$(call check_sanitized,tsan,thread,-XX:-VerifyHeap)

comma := ,
check-gc-addresses:
	$(call check_sanitized,asan,address$(comma)undefined)
