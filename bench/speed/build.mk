# make bench [PEER=JDK] [ROWS='warm g1'] [WORKLOADS='*h2'] [INVOCATIONS=N] [OUT=DIR]
SPEED := $(BUILD)/tests/speed
CHECKS += $(SPEED)
OUT ?= results/bench-$(shell date +%Y%m%d-%H%M%S)

$(SPEED): $(call objects,$(wildcard bench/speed/*.c)) $(BENCH_OBJECTS)
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(LINK) $^ $(BENCH_LINK) -o $@

# Both sides run on JDK 25, or on the peer's JDK if the VM can.
.PHONY: bench
bench: setup
	@$(MAKE) all $(SPEED)
	@jdk=$$($(if $(PEER),scripts/find-jdk.sh '$(PEER)' || )scripts/get-jdk.sh 25 $(BUILD)/jdks) && \
	    GCLAB_JDK=$$jdk $(SPEED) $(if $(PEER),--peer '$(PEER)') $(INVOCATIONS:%=--invocations %) \
	    $(if $(WORKLOADS),--workloads '$(WORKLOADS)') bench/speed/workloads.ini '$(OUT)' $(ROWS)

# make serial-parts ARGS='-Xgc:g1 -Xmx200m gclab.workloads.Splay 64'
$(BUILD)/tests/lock_times.so: $(call objects,bench/speed/scaling/lock_times.c)
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(LINK) -shared $^ -o $@

.PHONY: serial-parts
serial-parts: vm java-workloads $(BUILD)/tests/lock_times.so
	@bench/speed/scaling/serial-parts.sh $(BUILD) $(ARGS)
