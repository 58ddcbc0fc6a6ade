# make fuzz-suite, fuzz-store and fuzz-log run libFuzzer for FUZZ_SECONDS. What it learns, and any
# input that fails, is kept in build/fuzz.
FUZZ_SECONDS ?= 600

$(BUILD)/fuzz/bench-%: bench/tests/fuzz/%.c $(BENCH_SOURCES) $(BUILD)/obj/bench/version.c
	@scripts/install-packages.sh fuzz
	@mkdir -p $@-corpus
	clang $(LANGUAGE) -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
	    -Ibench $(call library_flags,$(BENCH_LIBRARIES)) $^ $(BENCH_LINK) -o $@

BENCH_FUZZ = G_SLICE=always-malloc G_DEBUG=fatal-warnings $< -max_total_time=$(FUZZ_SECONDS) \
    -timeout=10 -max_len=8192 -artifact_prefix=$<- $<-corpus

.PHONY: fuzz-suite fuzz-store fuzz-log
fuzz-suite: $(BUILD)/fuzz/bench-suite
	$(BENCH_FUZZ) workloads/suites bench/tests/fuzz/suites

fuzz-store: $(BUILD)/fuzz/bench-store
	mkdir -p $<-scratch/runs/1 && cp bench/tests/fixtures/format-1/runs/1/*.gz $<-scratch/runs/1
	cd bench/tests/fixtures/format-1 && { cat experiment.json; printf '\f'; cat runs/1/0-1.json; } \
	    >$(abspath $<)-corpus/seed
	FUZZ_SCRATCH=$<-scratch $(BENCH_FUZZ)

fuzz-log: $(BUILD)/fuzz/bench-log
	for log in bench/tests/fixtures/logs/*.gz bench/tests/fixtures/format-1/runs/1/*.gz; do \
	    gzip -cd $$log | head -c 24000 | split -C 3000 - $<-corpus/$$(basename $$log); done
	$(BENCH_FUZZ)
