// The ways from compiled code into C. Those that end in FLOATS also save the xmm registers.
#ifndef VM_COMPILER_X86_STUBS_H
#define VM_COMPILER_X86_STUBS_H

enum x86_stub {
    // Both are called like a compiled method, with the method or the function in rax.
    X86_STUB_INTERPRETER,
    X86_STUB_RUNTIME,
    X86_STUB_LEAVE,
    X86_STUB_SLOW_PATH,
    X86_STUB_SLOW_PATH_FLOATS,
    X86_STUB_GENTLE,
    X86_STUB_GENTLE_FLOATS,
    X86_STUB_COUNT,
};

extern const char *const x86_stub_addresses[X86_STUB_COUNT];

#endif
