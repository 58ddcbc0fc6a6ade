// One compilation, from the register form to installed code.
#include <stdlib.h>
#include <unistd.h>

#include "compiler/base/options.h"
#include "compiler/build/builder.h"
#include "compiler/compiler.h"
#include "compiler/engine/listing.h"
#include "compiler/engine/tier.h"
#include "compiler/passes/passes.h"
#include "runtime/names.h"

// A method whose guards keep failing is at last compiled without guesses.
enum { MAX_RECOMPILATIONS = 24 };

static struct {
    _Atomic uint64_t nanoseconds, processor_nanoseconds, count, bytecode_bytes;
} totals;

static void after_step(struct jit_graph *graph, const char *step) {
    jit_list_graph(graph, step);
    const char *broken = jit_options.verifies_graphs ? jit_check_graph(graph) : NULL;
    if (broken) {
        jit_print_graph(stderr, graph);
        vm_fatal("after %s, the graph of %s breaks a rule at %s", step,
                 vm_method_name(graph->code->method), broken);
    }
}

static void run_steps(struct jit_graph *graph) {
    if (jit_is_excluded(graph->code->method))
        jit_give_up(graph, "excluded by CompileCommand");
    jit_build(graph);
    jit_optimize(graph, jit_options.replaces_scalars, after_step);
    jit_select_instructions(graph);

    struct jit_backend backend = {.graph = graph};
    jit_find_liveness(&backend);
    jit_allocate_registers(&backend);
    jit_assign_slots(&backend);
    jit_lay_out_blocks(&backend);
    struct jit_assembly assembly;
    jit_emit(&backend, &assembly);
    jit_install(graph, &assembly);
    if (graph->entry_cell == 0)
        graph->code->tier->hot_bytes = assembly.hot_end;
}

static int64_t processor_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * VM_SECOND + now.tv_nsec;
}

const char *jit_compile(struct vm_thread *thread, const struct vm_code *code, uint32_t cell) {
    // Those that are off at any time are taken to be off as a rule.
    static uint32_t barrier_flags = UINT32_MAX;
    const int64_t start = vm_now(), processor_start = processor_time();
    gc_leave_native(thread->mutator);
    barrier_flags &= thread->mutator->barrier_flags;
    gc_enter_native(thread->mutator);

    struct jit_graph *graph = vm_zeroed(1, sizeof *graph);
    graph->thread = thread;
    graph->code = code;
    graph->entry_cell = cell;
    graph->speculates = code->tier->recompilations < MAX_RECOMPILATIONS;
    graph->barrier_flags = barrier_flags;
    if (setjmp(graph->escape) == 0)
        run_steps(graph);
    const char *failure = graph->failure;
    if (failure)
        jit_list_failure(graph);
    jit_release_objects(graph, !failure);
    totals.count += !failure;
    totals.bytecode_bytes += graph->bytecode_bytes;
    jit_arena_free(&graph->arena);
    free(graph);
    source_forget(false);
    totals.nanoseconds += vm_now() - start;
    totals.processor_nanoseconds += processor_time() - processor_start;
    return failure;
}

uint64_t jit_total_nanoseconds(void) {
    return totals.nanoseconds;
}

void jit_finish(void) {
    if (jit_options.writes_perf_map)
        jit_write_perf_map();
    if (!jit_options.prints_times)
        return;
    const double seconds = (double)totals.processor_nanoseconds / VM_SECOND;
    dprintf(STDOUT_FILENO,
            "Compiled %llu methods, %llu bytes of bytecode with what was inlined, in %.3f s of CPU "
            "time: "
            "%.0f bytes/s. %zu bytes of code are in use.\n",
            (unsigned long long)totals.count, (unsigned long long)totals.bytecode_bytes, seconds,
            seconds > 0 ? (double)totals.bytecode_bytes / seconds : 0, jit_bytes_in_use());
}
