# Tests of the VM as a process: its command line, embedding, crashes, and the JDK's tools on it.

PROCESS := $(BUILD)/tests/process
VISUALVM := /usr/share/visualvm
HEAP_READER := $(VISUALVM)/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar
$(call flags_for,vm/tests/process/,$(call library_flags,glib-2.0))

$(PROCESS)/test: $(call objects,$(addprefix vm/tests/process/,run.c compiler.c launcher.c tools.c upkeep.c))
	@mkdir -p $(@D)
	@$(LINK) $^ -lcriterion -lglib-2.0 -o $@

$(PROCESS)/embedder: $(call objects,vm/tests/process/embedder.c) $(VM_LIBRARY)
	@mkdir -p $(@D)
	@$(LINK) $< -L$(dir $(VM_LIBRARY)) -Wl,-rpath,'$$ORIGIN/../../lib/gclab/vm' \
	    -Wl,--no-as-needed -ljvm -ljemalloc -o $@

$(PROCESS)/Subject.class: $(wildcard vm/tests/process/*.java)
	@$(JDK)/bin/javac -source 17 -target 17 -nowarn -Xlint:-removal -XDignore.symbol.file -cp $(HEAP_READER) -d $(@D) $^

# The programs about threads, with the VM under ThreadSanitizer, which knows nothing of fences.
.PHONY: check-vm-threads
check-vm-threads: oracle-programs
	+@$(MAKE) BUILD=$(BUILD)/tsan SANITIZE=thread WARNINGS='$(WARNINGS) -Wno-tsan' vm \
	    $(BUILD)/tsan/libexec/gclab/gc-tool
	@mkdir -p $(BUILD)/tsan/tests && ln -sfn ../../tests/oracle $(BUILD)/tsan/tests/oracle
	@JAVA_TOOL_OPTIONS='-Xmx128m -Xint' ORACLE_BUILD=$(BUILD)/tsan $(ORACLE_JDK) \
	    ORACLE_ONLY=$(or $(ONLY),Thread) ORACLE_GC=$(GC) ORACLE_VARIANT=plain $(ORACLE)/oracle_test

CHECKS += check-process
.PHONY: check-process
check-process: vm $(BUILD)/libexec/gclab/gc-tool $(addprefix $(PROCESS)/,test embedder Subject.class)
	@BUILD='$(abspath $(BUILD))' JDK='$(TEST_JDK)' GCLAB_JDK='$(TEST_JDK)' RELEASE=$(TEST_RELEASE) \
	    VISUALVM=$(VISUALVM) HEAP_READER=$(HEAP_READER) $(PROCESS)/test $(TEST_FLAGS)
