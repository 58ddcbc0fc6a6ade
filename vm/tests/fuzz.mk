# make fuzz-class runs libFuzzer on class files for FUZZ_SECONDS, starting from the test programs.
# What it learns, and any input that fails, is kept in build/fuzz.
FUZZ_SECONDS ?= 600
CLASS_FUZZ := $(BUILD)/fuzz/class
CLASS_FUZZ_FLAGS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
# The rest of the VM goes in as it is built.
CLASS_FUZZED := $(wildcard vm/classfile/*.c vm/verifier/*.c vm/translate/*.c vm/jdk/classes/class*.c \
    $(patsubst %,vm/compiler/%/*.c,backend build graph passes)) \
    $(patsubst %,vm/runtime/%.c,access class define failure first_classes layout link loader metaspace module \
    names resolve) vm/interpreter/emit.c vm/jdk/reflect/reflection.c vm/tests/fuzz/class_file.c
$(call flags_for,vm/tests/fuzz/,-DBUILD_JDK='"$(JDK)"')

$(CLASS_FUZZ)/%.o: %.c $(wildcard vm/*/*.h vm/*/*/*.h) | fuzz-packages
	@mkdir -p $(@D)
	@echo "CC $<"
	@clang $(LANGUAGE) $(CLASS_FUZZ_FLAGS) -fsanitize=fuzzer-no-link -fPIC $(VM_FLAGS) \
	    -DBUILD_JDK='"$(JDK)"' -c $< -o $@

$(CLASS_FUZZ)/libjvm.so: $(patsubst %.c,$(CLASS_FUZZ)/%.o,$(CLASS_FUZZED)) \
        $(call objects,$(filter-out $(CLASS_FUZZED),$(VM_SOURCES))) | $(GC_LIBRARY)
	@clang -shared $(CLASS_FUZZ_FLAGS) -Wl,-soname,libjvm.so,--version-script=vm/exports.map \
	    -Wl,--version-script=vm/tests/fuzz/exports.map,-rpath,'$$ORIGIN/../../lib' $^ $(VM_LINK) -o $@

$(CLASS_FUZZ)/fuzzer: $(CLASS_FUZZ)/libjvm.so
	@clang $(CLASS_FUZZ_FLAGS) -fsanitize=fuzzer $< -Wl,-rpath,'$$ORIGIN' -o $@

.PHONY: fuzz-packages fuzz-class
fuzz-packages:
	@scripts/install-packages.sh fuzz

# Each seed also comes in the last version without stack maps.
fuzz-class: $(CLASS_FUZZ)/fuzzer oracle-programs
	@mkdir -p $(CLASS_FUZZ)/corpus
	@for seed in $(ORACLE_PROGRAMS:.jar=)/*.class; do \
	    { printf '\312\376\272\276\0\0\0\61'; tail -c +9 "$$seed"; } \
	        > "$(CLASS_FUZZ)/corpus/$${seed##*/}"; done
	ASAN_OPTIONS=detect_leaks=0 $< -max_total_time=$(FUZZ_SECONDS) -max_len=8192 -timeout=20 \
	    -artifact_prefix=$(CLASS_FUZZ)/ $(CLASS_FUZZ)/corpus $(ORACLE_PROGRAMS:.jar=)
