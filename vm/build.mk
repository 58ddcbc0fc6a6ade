VM_SOURCES := $(filter-out vm/tests/% vm/launcher/%,$(wildcard vm/*/*.c vm/compiler/*/*.c vm/jdk/*/*.c))
VM_OBJECTS := $(call objects,$(VM_SOURCES))
VM_LIBRARY := $(BUILD)/lib/gclab/vm/libjvm.so
VM_LAUNCHER := $(BUILD)/libexec/gclab/java
VM_LINK = -L$(BUILD)/lib -lgclab $(shell pkg-config --libs libffi gmp nettle libdeflate) -lZydis -ldl -lm
VM_FLAGS := -Ivm -Igc/include -isystem $(JDK)/include -isystem $(JDK)/include/linux \
    -fvisibility=hidden -fno-strict-aliasing -fwrapv -fno-plt
$(call flags_for,vm/,$(VM_FLAGS))
$(call flags_for,vm/jdk/,-DMULTIARCH='"$(shell $(CC) -print-multiarch 2>/dev/null)"' -DBUILD_JDK='"$(JDK)"')

# Rewritten only when the JDK is another, so that an unchanged tree compiles nothing.
$(call objects,vm/jdk/base/home.c): $(BUILD)/obj/vm/jdk-home
$(BUILD)/obj/vm/jdk-home: FORCE
	@mkdir -p $(@D)
	@echo '$(JDK)' | cmp -s - $@ || echo '$(JDK)' > $@

.PHONY: vm
vm: $(VM_LIBRARY) $(VM_LAUNCHER)
PRODUCTS += $(VM_LIBRARY) $(VM_LAUNCHER)

# The JDK's libraries import their JVM_* functions from this soname, under one symbol version.
$(VM_LIBRARY): $(VM_OBJECTS) vm/exports.map | $(GC_LIBRARY)
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(LINK) -shared -Wl,-soname,libjvm.so,--version-script=vm/exports.map,-Bsymbolic \
	    $(if $(SANITIZE),,-Wl,--no-undefined) -Wl,-rpath,'$$ORIGIN/../..' \
	    $(VM_OBJECTS) $(VM_LINK) -o $@

# jemalloc cannot be loaded late, so the executable brings it in for the collectors.
$(VM_LAUNCHER): $(call objects,$(wildcard vm/launcher/*.c) vm/jdk/base/home.c vm/jdk/base/release.c)
	@mkdir -p $(@D)
	@echo "LINK $@"
	@$(LINK) $^ -Wl,--push-state,--no-as-needed -ljemalloc -Wl,--pop-state -ldl -o $@

-include $(wildcard vm/tests/*.mk vm/interpreter/*.mk)
