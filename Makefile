# Each folder says in its build.mk what it builds. build/ has the layout of an installation, so
# the programs find their files by relative paths wherever they are.

VERSION := 0.1.0
# ASSERT=1 checks each GC_ASSERT, in a build of its own.
BUILD ?= build$(if $(ASSERT),/assert)
PREFIX ?= /usr/local
ifdef JDK
override JDK := $(or $(shell scripts/find-jdk.sh '$(JDK)'),$(error JDK=$(JDK) is not a JDK 17, 21 or 25, \
    which gclab needs. Name the home of one, or leave JDK unset to have one found or installed))
else ifneq ($(GCLAB_JDK),)
JDK := $(or $(shell scripts/find-jdk.sh '$(GCLAB_JDK)'),$(error GCLAB_JDK=$(GCLAB_JDK) is not a JDK 17, 21 or 25))
else
JDK := $(shell scripts/find-jdk.sh)
endif
# The tests of the VM run it on this JDK's class library, and compare it with this HotSpot.
override TEST_JDK := $(if $(TEST_JDK),$(or $(shell scripts/find-jdk.sh '$(TEST_JDK)'),$(error \
    TEST_JDK=$(TEST_JDK) is not a JDK 17, 21 or 25)),$(JDK))
TEST_RELEASE := $(shell sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' '$(TEST_JDK)/release' 2>/dev/null)
# Tests write class files with ASM.
ASM_PATH := /usr/share/java/asm.jar:/usr/share/java/asm-tree.jar
# The set-up scripts go by these.
export JDK CC

MAKEFLAGS += --no-builtin-rules --no-print-directory $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc))
.DELETE_ON_ERROR:
.SECONDARY:

CFLAGS ?= -O2 -g
ASSERTIONS := $(if $(ASSERT),-DGC_ASSERTIONS)
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -pthread $(ASSERTIONS)
# WERROR=1 is for CI. A newer compiler's new warning should not stop a user's build.
FATAL_WARNINGS := $(if $(WERROR),-Werror)
IS_CLANG := $(findstring clang,$(shell $(CC) --version 2>/dev/null))
for_gcc = $(if $(IS_CLANG),,$(1))
# A reference decodes to an address with no base, and gcc would take a field of one that may be
# null for a write to the first page.
WARNINGS := -Wall -Wextra -Wstrict-prototypes -Wmissing-prototypes -Wshadow $(FATAL_WARNINGS) \
    $(call for_gcc,--param=min-pagesize=0)
# For example: make BUILD=build/asan SANITIZE=address,undefined check
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) $(SANITIZERS) -fPIC
LINK = $(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) -pthread

MAKE_ASSERTING = $(MAKE) ASSERT=1 BUILD=$(ASSERTING_BUILD)
ASSERTING_BUILD := $(BUILD)$(if $(ASSERT),,/assert)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
library_flags = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(1) 2>/dev/null))
# Gives the C files under a path their flags, for the compiler and the linter alike.
flags_for = $(eval $(BUILD)/obj/$(1)%.o $(BUILD)/lint/$(1)%.ok: FLAGS += $(2))

PRODUCTS :=
CHECKS :=

# Set-up comes first and in a make of its own, because the rules below ask what is installed.
.PHONY: default all setup run test check lint format clean
default: setup
	@$(MAKE) all

include $(wildcard gc/build.mk vm/build.mk bench/build.mk workloads/build.mk replay/build.mk \
    examples/build.mk)

include scripts/install.mk

all: $(PRODUCTS)

setup:
	@scripts/install-packages.sh build

run: default
	@[ ! -e results/quick ] || mv -v results/quick "results/quick-$$(date +%Y%m%d-%H%M%S)"
	@$(BUILD)/bin/gclab run quick -o results/quick

test:
	@scripts/install-packages.sh build test
	@$(MAKE) all
	@$(MAKE) check

check: $(CHECKS)

# What the checks share of the build with assertions. It is one target, so that no two make it at once.
.PHONY: asserting
ifdef ASSERT
asserting: vm $(EXAMPLES)
else
asserting:
	+@$(MAKE_ASSERTING) asserting
endif

# The tests under AddressSanitizer, with its leak check, and UBSan. A sanitizer's usual status, 1,
# is one that many tests expect.
MAKE_SANITIZED = G_SLICE=always-malloc ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99 \
    LSAN_OPTIONS=suppressions=$(abspath vm/tests/leaks.txt):print_suppressions=0 \
    $(MAKE) ASSERT=1 BUILD=$(BUILD)/asan SANITIZE=address,undefined CFLAGS='$(CFLAGS) -fno-omit-frame-pointer'
.PHONY: check-addresses check-gc-addresses check-vm-addresses check-bench-addresses
check-addresses:
	+@for part in gc vm bench; do $(MAKE) check-$$part-addresses || exit; done

check-gc-addresses check-bench-addresses:
	+@$(MAKE_SANITIZED) $(@:-addresses=)

# The sanitizer leaves no room for a heap of the default size.
check-vm-addresses:
	+@$(MAKE_SANITIZED) check-process
	+@JAVA_TOOL_OPTIONS=-Xmx512m $(MAKE_SANITIZED) check-oracle

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE) $(FLAGS) -MMD -MP -c $< -o $@

SOURCE_FOLDERS := $(wildcard gc vm bench workloads replay examples)
C_FILES := $(shell find $(SOURCE_FOLDERS) -name '*.c')
H_FILES := $(shell find $(SOURCE_FOLDERS) -name '*.h')

lint: $(patsubst %.c,$(BUILD)/lint/%.ok,$(C_FILES))
	@clang-format --dry-run --Werror $(C_FILES) $(H_FILES)
	@shellcheck .ci/run $(shell find scripts $(SOURCE_FOLDERS) -name '*.sh')

$(BUILD)/lint/%.ok: %.c .clang-tidy
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(FLAGS) -MM -MP -MT $@ -MF $(@:.ok=.d) $<
	@clang-tidy --quiet $< -- $(LANGUAGE) $(FLAGS) -w 2>/dev/null
	@touch $@

format:
	clang-format -i $(C_FILES) $(H_FILES)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj $(BUILD)/lint -name '*.d' 2>/dev/null)
