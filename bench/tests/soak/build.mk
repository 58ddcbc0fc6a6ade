# make soak [SECONDS=600] [SEED=N] [SEEDS=N] [GC=LIST] [ROUNDS=N]
SOAK := $(BUILD)/tests/soak
SECONDS ?= 600
CHECKS += check-soak

$(SOAK): $(call objects,$(wildcard bench/tests/soak/*.c)) $(BENCH_OBJECTS) | $(SOAK).jar
	@echo "LINK $@"
	@$(LINK) $^ $(BENCH_LINK) -o $@

$(SOAK).jar: $(wildcard bench/tests/soak/*.java)
	$(call workloads_jar,-Xlint:-serial)

.PHONY: soak check-soak
soak: setup
	@$(MAKE) all $(SOAK)
	@$(SOAK) --seconds $(SECONDS) $(SEED:%=--seed %) $(SEEDS:%=--seeds %) $(GC:%=--gc %) \
	    $(ROUNDS:%=--rounds %)

check-soak: all $(SOAK)
	@$(SOAK) --seed 1 --seeds 1 --rounds 300
