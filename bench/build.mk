BENCH_LIBRARIES := gio-2.0 jansson gsl zlib libarchive
BENCH_LINK = $(shell pkg-config --libs $(BENCH_LIBRARIES)) -lpfm -lm
BENCH_SOURCES := $(filter-out bench/tests/% bench/speed/%,$(wildcard bench/*/*.c))
BENCH_OBJECTS := $(call objects,$(BENCH_SOURCES)) $(BUILD)/obj/bench/version.o
BENCH_PLOTS := $(patsubst bench/%,$(BUILD)/share/gclab/%,$(wildcard bench/plots/*))
GCLAB := $(BUILD)/bin/gclab
HARNESS := $(BUILD)/libexec/gclab-harness
$(call flags_for,bench/,-Ibench $(call library_flags,$(BENCH_LIBRARIES)))

BENCH_FILES := $(BENCH_PLOTS) $(BUILD)/libexec/gclab/install-debian.sh
PRODUCTS += $(GCLAB) $(BENCH_FILES)
CHECKS += check-bench

$(GCLAB): $(call objects,bench/front.c) | $(HARNESS)
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(LINK) $^ -o $@

$(HARNESS): $(call objects,bench/main.c) $(BENCH_OBJECTS) | $(BENCH_FILES)
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(LINK) $^ $(BENCH_LINK) -o $@

$(BUILD)/share/gclab/plots/%: bench/plots/%
	@install -D -m 644 $< $@

$(BUILD)/libexec/gclab/%.sh: scripts/%.sh
	@install -D $< $@

# A source archive has no history, and names its commit in a file.
COMMIT = $(shell cat .commit 2>/dev/null || git describe --always --dirty --abbrev=12 2>/dev/null || echo unknown)

# Rewritten only when its text changes, so that an unchanged tree links nothing.
$(BUILD)/obj/bench/version.c: FORCE
	@mkdir -p $(@D)
	@printf 'const char version_%s[] = "%s";\n' number '$(VERSION)' commit '$(COMMIT)' \
	    jdk_home '$(JDK)' > $@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

$(BUILD)/obj/bench/version.o: $(BUILD)/obj/bench/version.c
	@$(COMPILE) -c $< -o $@

# The tests sit one folder below build/, as the harness does, and so find the same files. They start in
# the root of the source tree.
$(BUILD)/tests/bench: $(call objects,$(wildcard bench/tests/*.c) bench/speed/figures.c bench/speed/scores.c) $(BENCH_OBJECTS)
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(LINK) $^ $(BENCH_LINK) -lcriterion -o $@

.PHONY: check-bench FORCE
check-bench: $(BUILD)/tests/bench $(GCLAB) $(GC_TOOL) vm native-workloads java-workloads
	@JDK='$(JDK)' $(if $(filter-out $(JDK),$(TEST_JDK)),GCLAB_JDK='$(TEST_JDK)') $< $(TEST_FLAGS)

# Needs root.
.PHONY: check-cluster
check-cluster: $(GCLAB)
	@scripts/install-packages.sh cluster
	@bench/tests/cluster.sh $(BUILD)

include bench/tests/fuzz/build.mk bench/tests/soak/build.mk bench/speed/build.mk
