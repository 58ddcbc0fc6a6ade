// What the interpreter needs from the compiler, which implements this header.
//
// A counter is a cell at the start of a method or of a loop. It reports to the compiler now and
// then, until it has compiled code to go to.
#ifndef VM_INTERPRETER_TIERING_H
#define VM_INTERPRETER_TIERING_H

#include "interpreter/code.h"
#include "runtime/call.h"

// How often a new counter is passed before it first reports. Zero if there are to be no counters.
int32_t tiering_first_interval(void);

// The frame's pc is at a counter that has run down. Winds it up again. Safepoint.
void tiering_report(struct vm_thread *thread, struct vm_frame *frame);

struct tiering_outcome {
    union vm_value result;
    // Not null if the compiled code gave up half way: the newest of the frames that are to finish
    // its work. In either case an exception may be pending.
    struct vm_frame *resumed;
};

// Runs the rest of the frame's activation as compiled code. The frame is gone afterwards.
struct tiering_outcome tiering_run(struct vm_thread *thread, struct vm_frame *frame,
                                   const struct jit_code *compiled);

// ---- Compiled frames. They lie on the machine's stack, in runs. Whenever a run has called C or
// the interpreter, an anchor stands for it among the interpreter's frames.

enum { ANCHOR_RETURN_ADDRESS, ANCHOR_SAVED_REGISTERS, ANCHOR_REGISTER_COUNT };
extern const struct vm_code anchor_code;

// Moves a cursor whose frame is an anchor to the next method of the run, or to its first if the
// cursor has no return address. False at the end of the run.
bool tiering_advance(struct vm_cursor *cursor);
void tiering_visit_roots(const struct vm_cursor *cursor, gc_root_visitor *visit, void *context);
void tiering_visit_run(const struct vm_frame *anchor, gc_root_visitor *visit, void *context);
// vm_stack_recover and vm_catch_fault for compiled code.
const struct vm_method *tiering_recover(struct vm_thread *thread, const void *context);
bool tiering_catch_fault(void *context);

#endif
