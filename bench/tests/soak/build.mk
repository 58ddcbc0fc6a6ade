# make soak [SECONDS=600] [SEED=N] [SEEDS=N] [GC=LIST] [ROUNDS=N]; soak-compiler is a part of it.
SOAK := $(BUILD)/tests/soak
SECONDS ?= 600
CHECKS += check-soak
HOT_JAR := $(BUILD)/tests/hot.jar
HOT_PLUGINS := $(patsubst %.c,$(BUILD)/obj/%.so,examples/baker.c examples/concurrent.c \
    $(wildcard gc/tests/plugins/stale.c gc/tests/plugins/barrier_*.c))

$(SOAK): $(call objects,$(wildcard bench/tests/soak/*.c)) $(BENCH_OBJECTS) \
        | $(SOAK).jar $(HOT_JAR) $(HOT_PLUGINS)
	@echo "LINK $@"
	@$(LINK) $^ $(BENCH_LINK) -o $@

# Both jars run on every JDK. --release would hide the internal classes that hot.jar uses.
$(SOAK).jar: $(wildcard bench/tests/soak/*.java)
	$(call workloads_jar,--release 17 -Xlint:-serial)

$(HOT_JAR): $(wildcard bench/tests/soak/hot/*)
	$(call workloads_jar,-source 17 -target 17 -Xlint:-options -Xlint:-serial -Xlint:-removal \
	    -Xlint:-deprecation -XDignore.symbol.file -cp $(ASM_PATH))
	@echo 'Class-Path: $(subst :, ,$(ASM_PATH))' > $@.manifest
	@$(JDK)/bin/jar --update --file $@ --manifest $@.manifest --main-class HotGenerator \
	    -C bench/tests/soak/hot hot.grammar

.PHONY: soak soak-compiler check-soak
soak soak-compiler: setup
	@$(MAKE) all $(SOAK)
	@$(SOAK) --seconds $(SECONDS) $(SEED:%=--seed %) $(SEEDS:%=--seeds %) $(GC:%=--gc %) \
	    $(ROUNDS:%=--rounds %) $(if $(filter soak-compiler,$@),--only-hot)

check-soak: all $(SOAK)
	@$(SOAK) --seed 1 --seeds 1 --rounds 300 --hot-programs 20
