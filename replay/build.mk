# The recorder, which is a collector plug-in, and the player, which is a C workload.
REPLAY_FLAGS := -Ireplay -Igc/include -Iworkloads/c $(call library_flags,glib-2.0 libzstd zlib)
REPLAY_LINK = $(shell pkg-config --libs glib-2.0 libzstd zlib)
REPLAY_OBJECTS := $(BUILD)/obj/replay
RECORDER := $(BUILD)/libexec/gclab/recorder.so
PLAYER := $(NATIVE)/replay
PLAYER_PARTS := replay/format/reader.c replay/player/registers.c replay/player/types.c
PLAYER_ON_GCLAB := replay/player/player.c replay/player/memory_gclab.c replay/player/lingering.c

$(call flags_for,replay/,$(REPLAY_FLAGS) -fvisibility=hidden)
# Each load and store goes through several of the recorder's files.
RECORDER_LTO := $(call for_gcc,-flto=auto)
$(REPLAY_OBJECTS)/recorder/%.o: FLAGS += $(RECORDER_LTO)
# gcc would pack the player's state into vectors, at a cost to each step, and share their jumps.
$(REPLAY_OBJECTS)/player/player.o $(REPLAY_OBJECTS)/player/player-malloc.o: \
    FLAGS += $(call for_gcc,-fno-tree-slp-vectorize -fno-crossjumping -fno-gcse)
$(REPLAY_OBJECTS)/player/player-malloc.o $(REPLAY_OBJECTS)/player/memory_malloc.o \
$(BUILD)/lint/replay/player/memory_malloc.ok: FLAGS += -DREPLAY_ON_MALLOC -fno-builtin-malloc

$(RECORDER): $(call objects,$(wildcard replay/recorder/*.c) replay/format/writer.c)
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(LINK) $(RECORDER_LTO) -shared $^ $(REPLAY_LINK) -o $@

$(REPLAY_OBJECTS)/player/player-malloc.o: replay/player/player.c
	@mkdir -p $(@D)
	@$(COMPILE) $(FLAGS) -MMD -MP -c $< -o $@

$(PLAYER): $(call objects,$(PLAYER_ON_GCLAB)) $(GC_LIBRARY)
$(PLAYER): private LIBRARIES := -L$(BUILD)/lib -lgclab -Wl,-rpath,'$$ORIGIN/../../../lib'

ifeq ($(SANITIZE),)
LINKED_PLAYERS := $(PLAYER) $(PLAYER)-malloc
$(PLAYER)-malloc: $(REPLAY_OBJECTS)/player/player-malloc.o \
    $(call objects,replay/player/memory_malloc.c workloads/c/heap_malloc.c)
else
LINKED_PLAYERS := $(PLAYER)
# A sanitizer's malloc spreads objects further than a 32-bit reference can reach.
$(PLAYER)-malloc: UNSANITIZED = $(@:$(BUILD)/%=$(BUILD)/unsanitized/%)
$(PLAYER)-malloc: FORCE
	+@$(MAKE) -s SANITIZE= BUILD=$(BUILD)/unsanitized $(UNSANITIZED)
	@install -C -D $(UNSANITIZED) $@
endif

$(LINKED_PLAYERS): $(call objects,replay/player/workload.c $(PLAYER_PARTS) workloads/c/driver.c)
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(LINK) $(filter %.o,$^) $(NEEDS_JEMALLOC) $(LIBRARIES) $(REPLAY_LINK) -o $@

.PHONY: replay fuzz-trace
replay: $(RECORDER) $(PLAYER) $(PLAYER)-malloc
check-bench: replay
PRODUCTS += $(RECORDER) $(PLAYER) $(PLAYER)-malloc

$(BUILD)/fuzz/trace: replay/tests/fuzz.c replay/format/writer.c $(PLAYER_PARTS) $(PLAYER_ON_GCLAB) $(GC_LIBRARY)
	@scripts/install-packages.sh fuzz
	@mkdir -p $@-corpus
	clang $(LANGUAGE) -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
	    $(REPLAY_FLAGS) $^ $(REPLAY_LINK) -Wl,-rpath,'$$ORIGIN/../lib' -o $@

fuzz-trace: $(BUILD)/fuzz/trace
	$(BENCH_FUZZ)
