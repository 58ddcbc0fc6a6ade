# make bench [PEER=JDK] [ROWS='warm g1'] [WORKLOADS='*h2'] [INVOCATIONS=N] [OUT=DIR]
SPEED := $(BUILD)/tests/speed
CHECKS += $(SPEED)
OUT ?= results/bench-$(shell date +%Y%m%d-%H%M%S)

$(SPEED): $(call objects,$(wildcard bench/speed/*.c)) $(BENCH_OBJECTS)
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(LINK) $^ $(BENCH_LINK) -o $@

.PHONY: bench
bench: setup
	@$(MAKE) all $(SPEED)
	@$(SPEED) $(if $(PEER),--peer '$(PEER)') $(INVOCATIONS:%=--invocations %) \
	    $(if $(WORKLOADS),--workloads '$(WORKLOADS)') bench/speed/workloads.ini '$(OUT)' $(ROWS)
