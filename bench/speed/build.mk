# make bench [PEER=JDK] [FORM=full|short] [ROWS='g1 mutator'] [INVOCATIONS=N] [OUT=DIR]
SPEED := $(BUILD)/tests/speed
FORM ?= full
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
	    bench/speed/$(FORM).ini '$(OUT)' $(ROWS)
