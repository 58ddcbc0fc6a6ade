// Jumps are as short as they can be, and arrive.
#include "compiler/x86/assembler.h"

#include "fixture.h"

GRAPH_SUITE(assembler);

static void add_traps(struct x86_assembler *assembler, unsigned count) {
    for (; count > 0; count--)
        X86_BYTES(assembler, 0xcc);
}

static void give_number(struct x86_assembler *assembler, uint64_t bits) {
    x86_set(assembler, X86_RAX, bits);
    X86_BYTES(assembler, 0xc3);
}

// The bytes of give_number.
enum { GIVING = 6 };

// Returns the size of the code, which has to give 42.
static uint32_t finish_and_run(struct x86_assembler *assembler) {
    uint32_t size;
    const uint8_t *bytes = x86_finish(assembler, &size);
    cr_expect_eq(run(install(bytes, size), 0, 0), 42);
    return assembler->section_starts[X86_DATA];
}

Test(assembler, a_jump_forwards_is_short_up_to_127_bytes) {
    for (unsigned gap = 120; gap < 135; gap++) {
        struct x86_assembler assembler = {.arena = &graph->arena};
        const x86_label label = x86_label_new(&assembler);
        x86_jump(&assembler, X86_ALWAYS, label);
        add_traps(&assembler, gap);
        x86_bind(&assembler, label);
        give_number(&assembler, 42);
        cr_expect_eq(finish_and_run(&assembler), (gap <= 127 ? 2 : 5) + gap + GIVING);
    }
}

// The jump backwards is only out of reach once the one that it spans has grown.
Test(assembler, one_jump_that_grows_makes_another_grow) {
    for (unsigned gap = 105; gap < 125; gap++) {
        struct x86_assembler assembler = {.arena = &graph->arena};
        const x86_label start = x86_label_new(&assembler), far = x86_label_new(&assembler);
        X86(&assembler, TEST, x86_r32(X86_RDI), x86_r32(X86_RDI));
        x86_jump(&assembler, X86_ALWAYS, start);
        const x86_label back = x86_here(&assembler);
        x86_jump(&assembler, X86_EQUAL, far);
        add_traps(&assembler, gap + 6);
        x86_bind(&assembler, start);
        x86_jump(&assembler, X86_EQUAL, back);
        add_traps(&assembler, 200);
        x86_bind(&assembler, far);
        give_number(&assembler, 42);
        const unsigned between = 6 + gap + 6;
        cr_expect_eq(finish_and_run(&assembler), 2 + (between <= 127 ? 2 : 5) + between +
                                                     (between + 2 <= 128 ? 2 : 6) + 200 + GIVING);
    }
}

Test(assembler, sections_padding_and_constants_find_their_places) {
    struct x86_assembler assembler = {.arena = &graph->arena};
    const x86_label cold = x86_label_new(&assembler), aligned = x86_label_new(&assembler);
    x86_switch(&assembler, X86_COLD);
    x86_bind(&assembler, cold);
    X86(&assembler, MOV, x86_r64(X86_RAX), x86_constant(&assembler, 8, 42));
    x86_jump(&assembler, X86_ALWAYS, aligned);
    x86_switch(&assembler, X86_HOT);
    x86_jump(&assembler, X86_ALWAYS, cold);
    x86_align(&assembler, 32);
    x86_bind(&assembler, aligned);
    X86_BYTES(&assembler, 0xc3);
    finish_and_run(&assembler);
    cr_expect(assembler.offsets.items[aligned] == 32 && assembler.offsets.items[cold] == 33);
}
