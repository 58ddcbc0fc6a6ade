// What the compiler tells its user: -XX:+PrintCompilation, -XX:+PrintAssembly, and the map for
// perf.
#ifndef VM_COMPILER_ENGINE_LISTING_H
#define VM_COMPILER_ENGINE_LISTING_H

#include "compiler/engine/code.h"

void jit_listing_start(void);
void jit_list_installation(const struct jit_code *code, const struct jit_assembly *assembly);
void jit_list_event(const struct jit_code *code, const char *event);
void jit_list_failure(const struct jit_graph *graph);
// After a step of the compilation, if that is wanted for the graph's method.
void jit_list_graph(const struct jit_graph *graph, const char *step);

#endif
