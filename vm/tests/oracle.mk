# Compares the VM with HotSpot. ONLY=NAME keeps the programs whose names contain NAME,
# VARIANT='a b' keeps those rows of the table in oracle.c, and GC=NAME uses that one collector.

ORACLE := $(BUILD)/tests/oracle
ORACLE_PROGRAMS := $(ORACLE)/programs.jar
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

$(ORACLE_PROGRAMS): $(ORACLE_SOURCES) $(ORACLE_SERVICES)
	@echo "JAR $@"
	@rm -rf $(ORACLE)/classes
	@$(JDK)/bin/javac -encoding UTF-8 -nowarn -XDignore.symbol.file -d $(ORACLE)/classes \
	    --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED $(ORACLE_SOURCES)
	@$(JDK)/bin/jar --create --file $@ -C $(ORACLE)/classes . -C vm/tests/programs META-INF

ORACLE_RUN = ORACLE_BUILD=$(BUILD) ORACLE_JDK=$(JDK) ORACLE_ONLY=$(ONLY) ORACLE_GC=$(GC) \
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
