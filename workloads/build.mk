# The C workloads, the Java workloads and the bundled suites.

NATIVE_WORKLOADS := trees cache graph
HAND_FREED_WORKLOADS := trees cache
NATIVE := $(BUILD)/libexec/gclab/workloads
NATIVE_OBJECTS := $(BUILD)/obj/workloads/c

$(call flags_for,workloads/c/,-Igc/include -fPIE)
$(BUILD)/obj/workloads/c/heap_bdwgc.o $(BUILD)/lint/workloads/c/heap_bdwgc.ok: FLAGS += -DHEAP_BDWGC
$(BUILD)/obj/workloads/c/heap_malloc.o $(BUILD)/lint/workloads/c/heap_malloc.ok: FLAGS += -DHEAP_MALLOC

$(NATIVE_OBJECTS)/%-bdwgc.o: workloads/c/%.c
	@mkdir -p $(@D)
	@$(COMPILE) $(FLAGS) -DHEAP_BDWGC -MMD -MP -c $< -o $@

# The builtin would fuse malloc and memset into calloc, which is slower in jemalloc.
$(NATIVE_OBJECTS)/%-malloc.o: workloads/c/%.c
	@mkdir -p $(@D)
	@$(COMPILE) $(FLAGS) -DHEAP_MALLOC -fno-builtin-malloc -MMD -MP -c $< -o $@

ON_GCLAB := $(NATIVE_WORKLOADS:%=$(NATIVE)/%)
ON_BDWGC := $(NATIVE_WORKLOADS:%=$(NATIVE)/%-bdwgc)
ON_MALLOC := $(HAND_FREED_WORKLOADS:%=$(NATIVE)/%-malloc)

$(ON_GCLAB): $(NATIVE_OBJECTS)/heap_gclab.o $(GC_LIBRARY)
$(ON_GCLAB): private LIBRARIES := $(NEEDS_JEMALLOC) -L$(BUILD)/lib -lgclab -Wl,-rpath,'$$ORIGIN/../../../lib'
$(ON_BDWGC): $(NATIVE_OBJECTS)/heap_bdwgc.o
$(ON_BDWGC): private LIBRARIES := -lgc
$(ON_MALLOC): $(NATIVE_OBJECTS)/heap_malloc.o
$(ON_MALLOC): private LIBRARIES := $(NEEDS_JEMALLOC)

$(ON_GCLAB) $(ON_BDWGC) $(ON_MALLOC): $(NATIVE)/%: $(NATIVE_OBJECTS)/%.o $(NATIVE_OBJECTS)/driver.o
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(LINK) $(filter %.o,$^) $(LIBRARIES) -o $@

NATIVE_PRODUCTS := $(ON_GCLAB) $(ON_BDWGC) $(ON_MALLOC)
PRODUCTS += $(NATIVE_PRODUCTS)

.PHONY: native-workloads
native-workloads: $(NATIVE_PRODUCTS)

SHARE := $(BUILD)/share/gclab
WORKLOADS_JAR := $(SHARE)/workloads/workloads.jar
SUITES := $(patsubst workloads/%,$(SHARE)/%,$(wildcard workloads/suites/*.ini))

# Compiles the rule's Java prerequisites into its jar, with the given options of javac. Inline
# concatenation keeps the start-up of method handles out of the workloads that do not test it.
define workloads_jar
@echo "JAR $@"
@rm -rf $(BUILD)/classes/$(@F) && mkdir -p $(@D)
@$(JDK)/bin/javac -encoding UTF-8 -Xlint:all $(FATAL_WARNINGS) -XDstringConcat=inline $(1) \
    -d $(BUILD)/classes/$(@F) $(filter %.java,$^)
@$(JDK)/bin/jar --create --date=2020-01-01T00:00:00Z --file $@ -C $(BUILD)/classes/$(@F) .
endef

# It runs on every JDK that the VM does.
$(WORKLOADS_JAR): $(shell find workloads/java -name '*.java')
	$(call workloads_jar,--release 17)

.PHONY: java-workloads
java-workloads: $(WORKLOADS_JAR)

$(SUITES): $(SHARE)/%: workloads/%
	@install -D -m 644 $< $@

PRODUCTS += $(WORKLOADS_JAR) $(SUITES)
