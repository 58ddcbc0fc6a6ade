// Binding native methods to C functions, and calling them.
#include <ffi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "classfile/descriptor.h"
#include "classfile/utf8.h"
#include "jni/interface.h"
#include "runtime/builtin.h"
#include "runtime/exception.h"
#include "runtime/names.h"

// Where arguments can be passed without libffi: in registers, and then in a few words of the stack.
enum { INTEGER_REGISTERS = 6, FLOAT_REGISTERS = 8, STACK_WORDS = 12 };
enum { FIRST_STACK_WORD = INTEGER_REGISTERS + FLOAT_REGISTERS };
#ifdef __x86_64__
#define KNOWS_CONVENTION true
#else
#define KNOWS_CONVENTION false
#endif

// The C arguments are the JNIEnv, the receiver or the class, and then the method's parameters.
struct binding {
    void *_Atomic function;
    enum { IN_REGISTERS, ALSO_ON_STACK, BY_LIBFFI } passing;
    // A plain result is the same in C as in Java.
    bool has_plain_result, has_floating_result;
    unsigned count;
    ffi_cif interface;
    // For each of the method's own arguments. A place is a register or a word of the stack, in the
    // order above; for libffi it is the number of the C argument.
    struct argument {
        uint16_t place;
        bool is_reference;
    } arguments[];
};

static ffi_type *ffi_type_of(char kind) {
    static ffi_type *const types[] = {
        ['Z'] = &ffi_type_uint8,  ['B'] = &ffi_type_sint8,  ['C'] = &ffi_type_uint16,
        ['S'] = &ffi_type_sint16, ['I'] = &ffi_type_sint32, ['J'] = &ffi_type_sint64,
        ['F'] = &ffi_type_float,  ['D'] = &ffi_type_double, ['L'] = &ffi_type_pointer,
        ['V'] = &ffi_type_void};
    return types[(int)kind];
}

static bool is_floating(char kind) {
    return kind == 'F' || kind == 'D';
}

// `kinds` are those of the C arguments, of which the method's own are the last.
static void place_arguments(struct binding *binding, const char *kinds, unsigned own_count) {
    uint16_t places[UINT8_MAX + 2];
    uint16_t integer = 0, floating = INTEGER_REGISTERS, word = FIRST_STACK_WORD;
    for (unsigned index = 0; index < binding->count; index++) {
        if (is_floating(kinds[index]))
            places[index] = floating < FIRST_STACK_WORD ? floating++ : word++;
        else
            places[index] = integer < INTEGER_REGISTERS ? integer++ : word++;
    }
    binding->passing = !KNOWS_CONVENTION || word > FIRST_STACK_WORD + STACK_WORDS ? BY_LIBFFI
                       : word > FIRST_STACK_WORD                                  ? ALSO_ON_STACK
                                                                                  : IN_REGISTERS;
    struct argument *next = binding->arguments;
    for (unsigned index = binding->count - own_count; index < binding->count; index++)
        *next++ = (struct argument){binding->passing == BY_LIBFFI ? index : places[index],
                                    kinds[index] == 'L'};
}

static struct binding *binding_of(struct vm_method *method) {
    struct binding *binding = method->native_binding;
    if (binding)
        return binding;
    binding = vm_class_allocate(method->holder, sizeof *binding + method->argument_count *
                                                                      sizeof *binding->arguments);
    char kinds[UINT8_MAX + 2] = "LL";
    binding->count = 2;
    for (const char *type = method->descriptor + 1; *type != ')'; type = descriptor_skip(type))
        kinds[binding->count++] = descriptor_kind(type);
    place_arguments(binding, kinds, method->argument_count);
    binding->has_plain_result = strchr("IJFD", method->result_kind);
    binding->has_floating_result = is_floating(method->result_kind);
    if (binding->passing == BY_LIBFFI) {
        ffi_type **types = vm_class_allocate(method->holder, binding->count * sizeof(ffi_type *));
        for (unsigned index = 0; index < binding->count; index++)
            types[index] = ffi_type_of(kinds[index]);
        ffi_prep_cif(&binding->interface, FFI_DEFAULT_ABI, binding->count,
                     ffi_type_of(method->result_kind), types);
    }
    void *earlier = NULL;
    return atomic_compare_exchange_strong(&method->native_binding, &earlier, binding) ? binding
                                                                                      : earlier;
}

static void write_mangled(FILE *out, const char *text, const char *end) {
    while (text < end) {
        uint16_t unit = utf8_decode(&text);
        bool is_letter = (unit | 0x20) >= 'a' && (unit | 0x20) <= 'z';
        if (is_letter || (unit >= '0' && unit <= '9'))
            fputc(unit, out);
        else if (unit == '/')
            fputc('_', out);
        else if (unit == '_' || unit == ';' || unit == '[')
            fputs(unit == '_' ? "_1" : unit == ';' ? "_2" : "_3", out);
        else
            fprintf(out, "_0%04x", unit);
    }
}

static void *find_mangled(struct vm_thread *thread, const struct vm_method *method,
                          bool with_parameters) {
    VM_TEXT name = NULL;
    size_t length;
    FILE *out = open_memstream(&name, &length);
    fputs("Java_", out);
    write_mangled(out, method->holder->name, strchr(method->holder->name, '\0'));
    fputc('_', out);
    write_mangled(out, method->name, strchr(method->name, '\0'));
    if (with_parameters) {
        fputs("__", out);
        write_mangled(out, method->descriptor + 1, descriptor_result(method->descriptor) - 1);
    }
    fclose(out);
    return jni_find_symbol(thread, method, name);
}

static __attribute__((noinline)) void *bind(struct vm_thread *thread, struct vm_method *method) {
    void *function = find_mangled(thread, method, false);
    if (!function && !thread->exception)
        function = find_mangled(thread, method, true);
    if (function) {
        binding_of(method)->function = function;
    } else if (!thread->exception) {
        VM_TEXT name = vm_method_name(method);
        vm_throw(thread, "java/lang/UnsatisfiedLinkError", "'%s'", name);
    }
    return function;
}

// A callee ignores the arguments that it has no use for, and the caller may read both result
// registers, so one prototype serves every signature.
struct results {
    uint64_t integer;
    double floating;
};

#define REGISTER_TYPES                                                                             \
    uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, double, double, double, double,    \
        double, double, double, double
#define REGISTERS(v)                                                                               \
    (v)[0].bits, (v)[1].bits, (v)[2].bits, (v)[3].bits, (v)[4].bits, (v)[5].bits, (v)[6].d,        \
        (v)[7].d, (v)[8].d, (v)[9].d, (v)[10].d, (v)[11].d, (v)[12].d, (v)[13].d

static union vm_value choose_result(const struct binding *binding, struct results results) {
    return binding->has_floating_result ? (union vm_value){.d = results.floating}
                                        : (union vm_value){.bits = results.integer};
}

static union vm_value call_in_registers(const struct binding *binding, void *function,
                                        const union vm_value *values) {
    typedef struct results any_function(REGISTER_TYPES);
    return choose_result(binding, ((any_function *)function)(REGISTERS(values)));
}

static __attribute__((noinline)) union vm_value
call_with_stack(const struct binding *binding, void *function, const union vm_value *values) {
    typedef struct results any_function(REGISTER_TYPES, ...);
    const union vm_value *words = values + FIRST_STACK_WORD;
    return choose_result(binding, ((any_function *)function)(
                                      REGISTERS(values), words[0].bits, words[1].bits,
                                      words[2].bits, words[3].bits, words[4].bits, words[5].bits,
                                      words[6].bits, words[7].bits, words[8].bits, words[9].bits,
                                      words[10].bits, words[11].bits));
}

static __attribute__((noinline)) union vm_value
call_with_libffi(struct binding *binding, void *function, union vm_value *values) {
    void *addresses[binding->count];
    for (unsigned index = 0; index < binding->count; index++)
        addresses[index] = &values[index];
    union vm_value result = VM_VOID;
    ffi_call(&binding->interface, FFI_FN(function), &result, addresses);
    return result;
}

static union vm_value convert_result(struct vm_thread *thread, union vm_value result, char kind) {
    switch (thread->exception ? 'V' : kind) {
    case 'L':
        return VM_REF(jni_ref(thread, (jobject)result.bits));
    case 'Z':
        return VM_INT((uint8_t)result.i != 0);
    case 'B':
        return VM_INT((int8_t)result.i);
    case 'C':
        return VM_INT((uint16_t)result.i);
    case 'S':
        return VM_INT((int16_t)result.i);
    case 'V':
        return VM_VOID;
    default:
        return result;
    }
}

union vm_value vm_call_native(struct vm_thread *thread, struct vm_method *method,
                              union vm_value *arguments) {
    struct binding *binding = method->native_binding ?: binding_of(method);
    void *function = binding->function;
    if (GC_UNLIKELY(!function)) {
        function = bind(thread, method);
        if (!function)
            return VM_VOID;
    }

    VM_HANDLE_SCOPE(thread);
    // Each way of calling has read these before anything else can use them.
    union vm_value *values = thread->arguments;
    values[0].bits = (uintptr_t)jni_env_of(thread);
    if (method->access & ACC_STATIC)
        values[1].bits = (uintptr_t)vm_handle_new(
            thread, gc_weak_root_get(thread->mutator, method->holder->mirror));
    for (unsigned index = 0, count = method->argument_count; index < count; index++) {
        const struct argument argument = binding->arguments[index];
        union vm_value value = arguments[index];
        if (argument.is_reference)
            value.bits = value.ref ? (uintptr_t)&arguments[index].ref : 0;
        values[argument.place] = value;
    }

    gc_ref *frame = thread->local_frame, *top = thread->local_top, *limit = thread->local_limit;
    thread->local_frame = top;
    gc_enter_native(thread->mutator);
    union vm_value result =
        GC_LIKELY(binding->passing == IN_REGISTERS) ? call_in_registers(binding, function, values)
        : binding->passing == ALSO_ON_STACK         ? call_with_stack(binding, function, values)
                                                    : call_with_libffi(binding, function, values);
    gc_leave_native(thread->mutator);
    if (thread->exception || !binding->has_plain_result)
        result = convert_result(thread, result, method->result_kind);
    // This also ends any frames that the method pushed and did not pop.
    if (thread->local_top != top) {
        thread->local_frame = top;
        jni_drop_locals(thread, frame);
    }
    thread->local_frame = frame;
    thread->local_limit = limit;
    return result;
}

static jint register_natives(JNIEnv *env, jclass mirror, const JNINativeMethod *natives,
                             jint count) {
    JNI_ENTER(env);
    const struct vm_class *class = jni_class(thread, mirror);
    for (const JNINativeMethod *native = natives; native < natives + count; native++) {
        struct vm_method *method = vm_find_method(class, native->name, native->signature);
        if (!method || !(method->access & ACC_NATIVE)) {
            VM_TEXT name = vm_signature_name(class, native->name, native->signature);
            vm_throw(thread, "java/lang/NoSuchMethodError", "Method '%s' %s", name,
                     method ? "is not declared as native" : "name or signature does not match");
            return JNI_ERR;
        }
        binding_of(method)->function = native->fnPtr;
    }
    return JNI_OK;
}

static jint unregister_natives(JNIEnv *env, jclass mirror) {
    JNI_ENTER(env);
    const struct vm_class *class = jni_class(thread, mirror);
    for (unsigned index = 0; index < class->method_count; index++)
        if (class->methods[index].native_binding)
            binding_of(&class->methods[index])->function = NULL;
    return JNI_OK;
}

JNI_FILL_TABLE {
    jni_functions.RegisterNatives = register_natives;
    jni_functions.UnregisterNatives = unregister_natives;
}
