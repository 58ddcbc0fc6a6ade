# The C workloads, the Java workloads and the bundled suites.

NATIVE_WORKLOADS := trees cache graph
HAND_FREED_WORKLOADS := trees cache
NATIVE := $(BUILD)/libexec/gclab/workloads
NATIVE_OBJECTS := $(BUILD)/obj/workloads/c
# The executable itself must need jemalloc: it cannot be loaded later.
NEEDS_JEMALLOC := -Wl,--push-state,--no-as-needed -ljemalloc -Wl,--pop-state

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

NATIVE_PRODUCTS := $(if $(GC_LIBRARY),$(ON_GCLAB)) $(ON_BDWGC) $(ON_MALLOC)
PRODUCTS += $(NATIVE_PRODUCTS)

.PHONY: native-workloads
native-workloads: $(NATIVE_PRODUCTS)
