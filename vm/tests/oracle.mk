# Compares the VM with HotSpot. ONLY=NAME keeps the programs whose names contain NAME,
# VARIANT='a b' keeps those rows of the table in oracle.c, and GC=NAME uses that one collector.
# TEST_JDK=DIR compares the two on another JDK than the build's.

ORACLE := $(BUILD)/tests/oracle
ORACLE_PROGRAMS := $(ORACLE)/programs-$(TEST_RELEASE).jar
ORACLE_LIBRARY := $(ORACLE)/liboracle.so
ORACLE_SOURCES := $(shell find vm/tests/programs -name '*.java')
ORACLE_SERVICES := $(wildcard vm/tests/programs/META-INF/services/*)

$(BUILD)/obj/vm/tests/oracle.o $(BUILD)/lint/vm/tests/oracle.ok: \
    FLAGS += $(call library_flags,glib-2.0)
$(call flags_for,vm/tests/programs/,-isystem $(JDK)/include -isystem $(JDK)/include/linux)

$(ORACLE)/oracle_test: $(call objects,vm/tests/oracle.c)
	@mkdir -p $(@D)
	@$(LINK) $^ -lcriterion -lglib-2.0 -o $@

# HotSpot loads it too, so it is built without sanitizers.
$(ORACLE_LIBRARY): $(wildcard vm/tests/programs/*.c)
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -fPIC -shared \
	    -isystem $(JDK)/include -isystem $(JDK)/include/linux $^ -o $@

# Only a class that uses a preview feature is marked as needing --enable-preview.
$(ORACLE_PROGRAMS): $(ORACLE_SOURCES) $(ORACLE_SERVICES)
	@echo "JAR $@"
	@rm -rf $(basename $@)
	@$(TEST_JDK)/bin/javac -encoding UTF-8 -nowarn -Xlint:-removal -XDignore.symbol.file -d $(basename $@) \
	    -source $(TEST_RELEASE) --enable-preview -cp $(ASM_PATH) \
	    $$(grep -LP '^// releases: (?!.*$(TEST_RELEASE))' $(ORACLE_SOURCES))
	@echo 'Class-Path: $(subst :, ,$(ASM_PATH))' > $@.manifest
	@$(TEST_JDK)/bin/jar --create --file $@ --manifest $@.manifest -C $(basename $@) . \
	    -C vm/tests/programs META-INF

ORACLE_JDK := GCLAB_JDK=$(TEST_JDK) ORACLE_RELEASE=$(TEST_RELEASE)
ORACLE_RUN = ORACLE_BUILD=$(BUILD) $(ORACLE_JDK) ORACLE_ONLY=$(ONLY) ORACLE_GC=$(GC) \
    ORACLE_ASSERTING_BUILD=$(ASSERTING_BUILD) ORACLE_VARIANT='$(VARIANT)' \
    $(ORACLE)/oracle_test $(TEST_FLAGS)

.PHONY: oracle-programs check-oracle check-full
oracle-programs: $(ORACLE)/oracle_test $(ORACLE_PROGRAMS) $(ORACLE_LIBRARY)

CHECKS += check-oracle
check-oracle: all asserting oracle-programs
	@$(ORACLE_RUN)

# Every program, workload and application on every collector, plainly and under stress.
check-full: all asserting oracle-programs
	@scripts/install-packages.sh apps
	@ORACLE_FULL=1 $(ORACLE_RUN)

# The VM's tests and the applications, and some recordings, on each of the other JDKs, fetched if
# need be. `make test` runs no applications, so the build's JDK gets those here too.
APPLICATIONS := check-full VARIANT=plain TEST_FLAGS='--filter oracle/applications'
RECORDINGS := check-bench TEST_FLAGS='--filter "replay/@(looks_to_*|follows_*|runs_a_trace_*)"'
.PHONY: check-jdks
check-jdks:
	@scripts/install-packages.sh build test apps
	+@for collector in $(or $(GC),generational shenandoah); do \
	    $(MAKE) $(APPLICATIONS) GC=$$collector || exit; \
	done
	+@for release in $(filter-out $(TEST_RELEASE),17 21 25); do \
	    jdk=$$(scripts/get-jdk.sh $$release $(BUILD)/jdks) && echo "JDK $$jdk" && \
	    $(MAKE) TEST_JDK="$$jdk" check-oracle check-process && \
	    $(MAKE) TEST_JDK="$$jdk" $(RECORDINGS) && \
	    $(MAKE) TEST_JDK="$$jdk" $(APPLICATIONS) GC=$(or $(GC),generational) || exit; \
	done
