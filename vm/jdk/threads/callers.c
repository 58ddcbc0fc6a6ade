// The natives that look at the calling thread's stack: callers and access control.
#include "interpreter/code.h"
#include "jdk/base/members.h"
#include "jdk/base/support.h"
#include "jdk/reflect/reflection.h"
#include "runtime/above.h"
#include "runtime/call.h"
#include "runtime/loader.h"
#include "runtime/object.h"

#define CONTROLLER "java/security/AccessController"
#define CONTEXT "java/security/AccessControlContext"

VM_BUILTIN(get_caller_class, "jdk/internal/reflect/Reflection", "getCallerClass", NULL) {
    // The newest frame is getCallerClass itself, and the next is the method that wants to know.
    // Reflection asks at each access, so the interpreter's frames are first tried without a cursor.
    unsigned depth = 0;
    for (const struct vm_frame *frame = thread->frame; frame && frame->code->method;
         frame = frame->caller)
        if (depth++ >= 2 && !jdk_is_reflection_frame(frame->code->method))
            return VM_REF(vm_mirror_of(thread, frame->code->method->holder));
    depth = 0;
    VM_EACH_FRAME(frame, thread) {
        if (depth++ >= 2 && !jdk_is_reflection_frame(frame.method))
            return VM_REF(vm_mirror_of(thread, frame.method->holder));
    }
    return VM_REF(GC_NULL);
}

static bool is_in_class_context(const struct vm_method *method) {
    return !jdk_is_reflection_frame(method) && !(method->access & ACC_NATIVE);
}

static union vm_value get_class_context(struct vm_thread *thread, union vm_value *arguments) {
    (void)arguments;
    size_t length = 0, filled = 0;
    VM_EACH_FRAME(frame, thread)
        length += is_in_class_context(frame.method);
    gc_ref classes = jdk_new_array(thread, vm_known.class, length);
    VM_EACH_FRAME(frame, thread) {
        if (classes && is_in_class_context(frame.method))
            vm_set_element(thread, classes, filled++, vm_mirror_of(thread, frame.method->holder));
    }
    return VM_REF(classes);
}
VM_REGISTER_IF_NATIVE("java/lang/SecurityManager", "getClassContext", NULL, get_class_context);

VM_BUILTIN(latest_user_loader, "jdk/internal/misc/VM", "latestUserDefinedLoader0", NULL) {
    VM_EACH_FRAME(frame, thread) {
        gc_ref loader = vm_loader_object(thread, frame.method->holder->loader);
        vm_symbol name = loader ? vm_class_of(loader)->name : NULL;
        if (name && name != VM_SYMBOL("jdk/internal/loader/ClassLoaders$PlatformClassLoader") &&
            name != VM_SYMBOL("jdk/internal/reflect/DelegatingClassLoader"))
            return VM_REF(loader);
    }
    return VM_REF(GC_NULL);
}

// ---- Access control

struct privilege {
    vm_handle context;
    const struct vm_class *caller;
};

// From the arguments of executePrivileged(action, context, caller).
static void read_privilege(const struct vm_cursor *frame, struct privilege *privilege) {
    gc_ref caller = vm_cursor_argument(frame, 2).ref;
    *privilege->context = vm_cursor_argument(frame, 1).ref;
    privilege->caller = caller ? vm_class_of_mirror(caller) : NULL;
}

static void push_domain(struct vm_thread *thread, const struct vm_class *class, vm_handle first) {
    gc_ref domain = class && class->loader ? vm_protection_domain(thread, class) : GC_NULL;
    for (vm_handle known = first; known < thread->handle_top; known++)
        if (*known == domain)
            return;
    if (domain)
        vm_handle_new(thread, domain);
}

VM_BUILTIN(get_stack_context, CONTROLLER, "getStackAccessControlContext", NULL) {
    struct privilege privilege = {vm_handle_new(thread, GC_NULL), NULL};
    bool is_privileged = false;
    vm_handle first = thread->handle_top;
    VM_EACH_FRAME(frame, thread) {
        const struct vm_method *method = frame.method;
        is_privileged = method->name == VM_SYMBOL("executePrivileged") &&
                        method->holder->name == VM_SYMBOL(CONTROLLER);
        if (is_privileged)
            read_privilege(&frame, &privilege);
        push_domain(thread, is_privileged ? privilege.caller : method->holder, first);
        if (is_privileged)
            break;
    }
    bool has_domains = thread->handle_top > first;
    if (!has_domains && is_privileged && !*privilege.context)
        return VM_REF(GC_NULL);
    gc_ref array =
        has_domains
            ? jdk_array_of_handles(thread, JDK_CLASS("java/security/ProtectionDomain"), first)
            : GC_NULL;
    vm_handle domains = vm_handle_new(thread, array);
    gc_ref context = thread->exception ? GC_NULL : vm_instantiate(thread, JDK_CLASS(CONTEXT));
    if (context) {
        JDK_SET(context, CONTEXT, "context", *domains);
        JDK_SET(context, CONTEXT, "privilegedContext", *privilege.context);
        VM_FIELD(uint8_t, context, JDK_OFFSET(CONTEXT, "isPrivileged")) = is_privileged;
        VM_FIELD(uint8_t, context, JDK_OFFSET(CONTEXT, "isAuthorized")) = true;
    }
    return VM_REF(context);
}

JDK_ANSWER(CONTROLLER, getProtectionDomain,
           VM_REF(vm_protection_domain(thread, vm_class_of_mirror(arguments[0].ref))))
JDK_ANSWER(CONTROLLER, getInheritedAccessControlContext,
           VM_REF(JDK_GET(thread->object, "java/lang/Thread", "inheritedAccessControlContext")))

VM_REGISTER_INTRINSIC(CONTROLLER, "ensureMaterializedForStackWalk", NULL, jdk_do_nothing);
