# Checks that take too long, or too much memory, for `make test`.
.PHONY: check-gc-load check-gc-threads

$(BUILD)/tests/gc-load: $(call objects,gc/tests/load/load_test.c gc/tests/pauses.c) \
                        $(GC_CHECK_OBJECTS) $(GC_LIBRARY)
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(LINK) -o $@ $^ $(NEEDS_JEMALLOC) -lcriterion -lglib-2.0 -Wl,-rpath,'$$ORIGIN/../lib'

# It needs 10 GB of memory.
check-gc-load: $(BUILD)/tests/gc-load
	@$< --jobs 1 $(TEST_FLAGS)

# Criterion cannot run under ThreadSanitizer, so this is the conformance suite alone, with the
# plain loops and with the tuned ones: on all the collectors, or on COLLECTORS='a b'. Shenandoah
# has its generations in the second run.
check-gc-threads: TOOL = $(BUILD)/tsan/libexec/gclab/gc-tool
check-gc-threads:
	+@$(MAKE) BUILD=$(BUILD)/tsan SANITIZE=thread $(TOOL)
	@set -e; names="$(or $(COLLECTORS),$$($(TOOL) collectors | cut -d' ' -f1))"; test -n "$$names"; \
	for name in $$names; do for sign in - +; do \
	    mode=; [ $$name$$sign != shenandoah+ ] || mode=-XX:ShenandoahGCMode=generational; \
	    TSAN_OPTIONS=halt_on_error=1 $(TOOL) check $$name --timeout 900 -XX:ParallelGCThreads=4 \
	        -XX:-VerifyHeap -XX:$${sign}UseVectorLoops $$mode; \
	done; done
