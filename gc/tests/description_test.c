// Random barriers, evaluated as description.h says and as fast.h does, must take the same actions.
#include <criterion/criterion.h>
#include <gclab/collector.h>
#include <glib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check/embedder.h"

enum { OBJECTS = 24, TABLE_SHIFT = 3, ROUNDS = 300, FLAGS = 2 };

static struct check_thread dice;
static uint8_t *tested_table, *cards;
static struct gc_bounds bounds[2];
static uint32_t flags[FLAGS];
static unsigned calls;

static void count_store(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot,
                        gc_ref value) {
    (void)mutator, (void)object, (void)slot, (void)value;
    calls++;
}

static gc_ref count_load(struct gc_mutator *mutator, gc_ref object, struct gc_slot *slot,
                         gc_ref value) {
    count_store(mutator, object, slot, value);
    return value;
}

static void count_entries(struct gc_mutator *mutator, char *const entries[], size_t count) {
    (void)mutator, (void)entries;
    calls += count;
}

// ---- Making barriers up

static uint32_t roll(uint32_t sides) {
    return check_random(&dice, sides);
}

static struct gc_test random_test(enum gc_hook hook) {
    enum gc_operand operand = roll(hook == GC_BEFORE_STORE ? GC_OLD_VALUE + 1 : GC_OLD_VALUE);
    const struct gc_test choices[] = {
        gc_if_flag(flags[roll(FLAGS)]),
        gc_if_null(operand),
        gc_if_header(GC_OBJECT, 2 << roll(2)),
        gc_if_byte(operand, tested_table, TABLE_SHIFT + roll(3), 1 + roll(3)),
        gc_if_bit(operand, tested_table, roll(5)),
        gc_if_within(operand, &bounds[roll(2)]),
        gc_if_same_region(operand, 4 + roll(5))};
    struct gc_test test = choices[roll(G_N_ELEMENTS(choices))];
    return roll(2) ? gc_not(test) : test;
}

static void add_random_barrier(enum gc_hook hook) {
    struct gc_barrier barrier = {.hook = hook,
                                 .action = roll(2) ? GC_CALL : GC_APPEND,
                                 .store = count_store,
                                 .load = count_load,
                                 .drain = count_entries};
    for (unsigned i = roll(4); i-- > 0;)
        barrier.tests[i] = random_test(hook);
    gc_barrier_add(barrier);
}

static struct gc_barrier card_barrier;

static bool start(struct gc_error *error) {
    if (!gc_find_collector("none", error)->start(error))
        return false;
    tested_table = gc_side_table_new(TABLE_SHIFT, 1);
    cards = gc_side_table_new(TABLE_SHIFT, 1);
    for (unsigned i = 0; i < FLAGS; i++)
        flags[i] = gc_barrier_flag_new();
    for (unsigned i = roll(4) ? 1 : 2 * roll(2); i > 0; i--)
        add_random_barrier(roll(2) ? GC_BEFORE_STORE : GC_AFTER_STORE);
    for (unsigned i = 1 + roll(4) / 3; i > 0; i--)
        add_random_barrier(GC_ON_LOAD);
    if (roll(2))
        return true;
    card_barrier = (struct gc_barrier){.hook = GC_AFTER_STORE,
                                       .action = GC_SET_BYTE,
                                       .operand = roll(2) ? GC_SLOT : roll(2),
                                       .table = cards,
                                       .shift = roll(2) ? GC_CARD_SHIFT : TABLE_SHIFT,
                                       .byte = 1 + roll(3) / 2};
    gc_barrier_add(card_barrier);
    return true;
}

// ---- The description, word for word

static bool is_true(const struct gc_test *test, const uintptr_t operands[], uint32_t flags_on) {
    uintptr_t x = operands[test->operand], i = x >> test->shift;
    switch (test->kind) {
    case GC_TEST_FLAG:
        return flags_on & test->mask;
    case GC_TEST_NULL:
        return x == 0;
    case GC_TEST_HEADER:
        return *(uint32_t *)x & test->mask;
    case GC_TEST_BYTE:
        return tested_table[i] & test->mask;
    case GC_TEST_BIT:
        return tested_table[i / 8] >> i % 8 & 1;
    case GC_TEST_RANGE:
        return gc_bounds_have(*test->bounds, x / 8);
    default:
        return (x ^ operands[GC_VALUE]) >> test->shift == 0;
    }
}

static unsigned calls_due(enum gc_hook hook, const uintptr_t operands[], uint32_t flags_on) {
    const struct gc_barrier_list *list = &gc_describe()->hooks[hook];
    unsigned count = 0;
    for (const struct gc_barrier *at = list->barriers; at < list->barriers + list->count; at++) {
        bool is_due = at->action != GC_SET_BYTE;
        for (const struct gc_test *test = at->tests; test->kind; test++)
            is_due &= is_true(test, operands, flags_on) != test->negated;
        count += is_due;
    }
    return count;
}

// ---- Comparing

static void shake(void *context) {
    const gc_ref *objects = context;
    gc_switch_barriers(roll(2) * flags[0] | roll(2) * flags[1], flags[0] | flags[1]);
    for (unsigned i = 0; i < 2; i++)
        bounds[i] = (struct gc_bounds){objects[roll(OBJECTS)], roll(OBJECTS) * PAIR_SIZE / 8};
    tested_table[0] = roll(256);
    for (unsigned shift = TABLE_SHIFT; shift < TABLE_SHIFT + 5; shift++)
        for (size_t i = 0; i <= (size_t)OBJECTS * PAIR_SIZE >> shift; i++)
            tested_table[((uintptr_t)gc_address(objects[0]) >> shift) + i] = roll(256);
}

static void expect_calls(struct gc_mutator *mutator, unsigned due, const char *access) {
    gc_drain_barriers(mutator);
    CHECK(calls == due, "C obeys the description", "%u actions in %s, not %u", calls, access, due);
    calls = 0;
}

static void compare_once(struct gc_mutator *mutator, const gc_ref objects[]) {
    gc_ref object = objects[roll(OBJECTS)], value = roll(4) ? objects[roll(OBJECTS)] : GC_NULL;
    size_t offset = roll(2) ? PAIR_LEFT : PAIR_RIGHT;
    struct gc_slot *slot = gc_slot_at(object, offset);
    uintptr_t old = (uintptr_t)gc_address(gc_slot_get(slot));
    uintptr_t operands[] = {old, (uintptr_t)gc_address(object), (uintptr_t)slot, old};
    unsigned for_load = calls_due(GC_ON_LOAD, operands, mutator->barrier_flags);
    gc_load(mutator, object, offset);
    expect_calls(mutator, for_load, "a load");

    operands[GC_VALUE] = (uintptr_t)gc_address(value);
    unsigned due = calls_due(GC_BEFORE_STORE, operands, mutator->barrier_flags) +
                   calls_due(GC_AFTER_STORE, operands, mutator->barrier_flags);
    uint8_t *card = &cards[operands[card_barrier.operand] >> card_barrier.shift];
    if (card_barrier.table)
        *card = 0;
    bool exchanges = roll(2);
    if (exchanges)
        gc_exchange(mutator, object, offset, value);
    else
        gc_store(mutator, object, offset, value);
    expect_calls(mutator, due + exchanges * for_load, "a store");
    CHECK(gc_slot_get(slot) == value && (!card_barrier.table || *card == card_barrier.byte),
          "C obeys the description", "the slot or its card was not written");
}

static void compare(struct check_thread *self) {
    gc_ref *objects = self->roots;
    for (unsigned i = 0; i < OBJECTS; i++) {
        objects[i] = check_new_record(self, check_types.pair, PAIR_SIZE, i);
        gc_set_type_word(objects[i], gc_type_word(objects[i]) | roll(4) << 1);
    }
    for (unsigned round = 0; round < ROUNDS; round++) {
        if (round % 10 == 0)
            gc_with_world_stopped(self->mutator, shake, objects);
        compare_once(self->mutator, objects);
    }
}

static void register_variant(bool (*start_variant)(struct gc_error *error)) {
    static struct gc_collector variant;
    variant = *gc_find_collector("none", &(struct gc_error){0});
    variant.name = "variant";
    variant.start = start_variant;
    gc_register_collector(GC_INTERFACE_VERSION, &variant);
}

Test(description, is_what_c_does) {
    register_variant(start);
    for (dice.random = 1; dice.random <= 600; dice.random++) {
        pid_t child = fork();
        if (child == 0) {
            check_embed(3,
                        (const char *[]){"-Xgc:variant", "-Xmx2m", "-XX:-UseTransparentHugePages"},
                        1, compare);
            _exit(0);
        }
        int status;
        cr_assert_eq(waitpid(child, &status, 0), child);
        cr_assert_eq(status, 0, "with seed %ju", (uintmax_t)dice.random);
    }
}

// ---- Refusals

static struct gc_barrier bad_barrier;

static bool start_badly(struct gc_error *error) {
    (void)error;
    gc_barrier_add(bad_barrier);
    return false;
}

static void expect_refused(struct gc_barrier barrier, const char *cause) {
    struct gc_error error = {""};
    bad_barrier = barrier;
    cr_assert_not(gc_start(NULL, 1, (const char *[]){"-Xgc:variant"}, &error));
    cr_assert(strstr(error.message, cause), "'%s' lacks '%s'", error.message, cause);
}

Test(description, that_is_wrong_is_refused) {
    register_variant(start_badly);
    expect_refused((struct gc_barrier){.hook = GC_ON_LOAD, .store = count_store}, "`load`");
    expect_refused((struct gc_barrier){.action = GC_APPEND}, "`drain`");
    expect_refused(
        (struct gc_barrier){.tests = {gc_if_byte(GC_SLOT, NULL, 9, 1)}, .store = count_store},
        "lacks its table");
    expect_refused((struct gc_barrier){.tests = {gc_if_header(GC_VALUE, 2)}, .store = count_store},
                   "rules out GC_NULL");
    expect_refused((struct gc_barrier){.hook = GC_AFTER_STORE,
                                       .tests = {gc_if_null(GC_OLD_VALUE)},
                                       .store = count_store},
                   "GC_OLD_VALUE");
    expect_refused((struct gc_barrier){.hook = GC_ON_ROOT_LOAD,
                                       .tests = {gc_if_null(GC_SLOT)},
                                       .load = count_load},
                   "no operand but GC_VALUE");
}
