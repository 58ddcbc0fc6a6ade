// The natives that look at the calling thread's stack: callers, StackWalker and access control.
#include <string.h>

#include "jdk/members.h"
#include "jdk/reflection.h"
#include "jdk/system.h"
#include "jdk/throwable.h"
#include "runtime/call.h"
#include "runtime/exception.h"
#include "runtime/java_string.h"
#include "runtime/library.h"
#include "runtime/loader.h"
#include "runtime/object.h"

#define WALKER "java/lang/StackStreamFactory$AbstractStackWalker"
#define FRAME_INFO "java/lang/StackFrameInfo"
#define MEMBER "java/lang/invoke/MemberName"
#define CONTROLLER "java/security/AccessController"
#define CONTEXT "java/security/AccessControlContext"

bool jdk_is_plumbing(const struct vm_method *method) {
    const struct vm_class *super = method->holder->super;
    while (super && super->name != VM_SYMBOL("jdk/internal/reflect/MethodAccessorImpl"))
        super = super->super;
    return method->is_lambda_form || (super && !super->loader) ||
           (method->holder->name == VM_SYMBOL("java/lang/reflect/Method") &&
            method->name == VM_SYMBOL("invoke"));
}

VM_BUILTIN(get_caller_class, "jdk/internal/reflect/Reflection", "getCallerClass", NULL) {
    // This method comes first, and then the one that asks.
    unsigned depth = 0;
    VM_EACH_FRAME(frame, thread) {
        if (depth++ >= 2 && !jdk_is_plumbing(frame.method))
            return VM_REF(vm_mirror_of(thread, frame.method->holder));
    }
    return VM_REF(GC_NULL);
}

VM_BUILTIN(get_class_context, "java/lang/SecurityManager", "getClassContext", NULL) {
    vm_handle first = thread->handle_top;
    VM_EACH_FRAME(frame, thread) {
        const struct vm_method *method = frame.method;
        if (!jdk_is_plumbing(method) && !(method->access & ACC_NATIVE))
            vm_handle_new(thread, vm_mirror_of(thread, method->holder));
    }
    return VM_REF(jdk_array_of_handles(thread, vm_known.class, first));
}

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

// ---- StackWalker. Its anchor is the address of a cursor.

enum { CLASSES_ONLY = 0x2, FINDS_CALLER = 0x4, SHOWS_HIDDEN = 0x20 };
enum { MEMBER_IS_METHOD = 1 << 16, MEMBER_IS_CONSTRUCTOR = 1 << 17, MEMBER_KIND_SHIFT = 24 };

// The member is never resolved, which leaves its `resolution` free to hold the frame.
static bool fill_frame_info(struct vm_thread *thread, gc_ref info, struct jdk_frame frame) {
    VM_HANDLE_SCOPE(thread);
    const struct vm_method *method = jdk_frame_method(frame);
    VM_FIELD(int32_t, info, JDK_OFFSET(FRAME_INFO, "bci")) = frame.bci;
    vm_handle member = vm_handle_new(thread, JDK_GET(info, FRAME_INFO, "memberName"));
    vm_handle name = vm_handle_new(thread, vm_string_literal(thread, method->name));
    vm_handle type = vm_handle_new(thread, *name ? vm_string_new(thread, method->descriptor) : 0);
    gc_ref place = *type ? vm_new_array(thread, vm_primitive_array_class('J'), 1) : GC_NULL;
    if (!place)
        return false;
    *VM_ELEMENTS(struct jdk_frame, place) = frame;
    JDK_SET(*member, MEMBER, "resolution", place);
    JDK_SET(*member, MEMBER, "name", *name);
    JDK_SET(*member, MEMBER, "type", *type);
    JDK_SET(*member, MEMBER, "clazz", vm_mirror_of(thread, method->holder));
    int32_t kind = method->access & ACC_STATIC ? REFERENCE_INVOKE_STATIC : REFERENCE_INVOKE_SPECIAL;
    VM_FIELD(int32_t, *member, JDK_OFFSET(MEMBER, "flags")) =
        method->access | kind << MEMBER_KIND_SHIFT |
        (method->name == VM_SYMBOL("<init>") ? MEMBER_IS_CONSTRUCTOR : MEMBER_IS_METHOD);
    return true;
}

VM_BUILTIN(init_element, "java/lang/StackTraceElement", "initStackTraceElement", NULL) {
    gc_ref member = JDK_GET(arguments[1].ref, FRAME_INFO, "memberName");
    gc_ref place = JDK_GET(member, MEMBER, "resolution");
    jdk_fill_trace_element(thread, &arguments[0].ref, *VM_ELEMENTS(struct jdk_frame, place));
    return VM_VOID;
}

// Returns the index past the last that it filled.
static int32_t fill_batch(struct vm_thread *thread, struct vm_cursor *next, int64_t mode,
                          int32_t count, int32_t start, vm_handle batch) {
    int32_t index = start;
    for (; next->method && index < start + count && !thread->exception; vm_cursor_advance(next)) {
        const struct vm_method *method = next->method;
        if (method->is_hidden && (!(mode & SHOWS_HIDDEN) || mode & FINDS_CALLER))
            continue;
        if (mode & FINDS_CALLER && index == start && method->is_caller_sensitive)
            vm_throw(thread, "java/lang/UnsupportedOperationException",
                     "StackWalker::getCallerClass called from @CallerSensitive '%s' method",
                     method->name);
        else if (mode & CLASSES_ONLY)
            vm_set_element(thread, *batch, index, vm_mirror_of(thread, method->holder));
        else
            fill_frame_info(thread, vm_get_element(thread, *batch, index), jdk_frame_at(next));
        index++;
    }
    return index;
}

VM_BUILTIN(start_walk, WALKER, "callStackWalk", NULL) {
    int32_t skip = arguments[2].i, count = arguments[3].i, start = arguments[4].i;
    struct vm_cursor next = vm_stack_top(thread);
    for (; next.method; vm_cursor_advance(&next)) {
        const struct vm_class *holder = next.method->holder;
        if (holder != JDK_CLASS("java/lang/StackWalker") &&
            !vm_is_subtype(holder, JDK_CLASS(WALKER)))
            break;
    }
    for (int32_t skipped = 0; next.method && skipped < skip; skipped++)
        vm_cursor_advance(&next);
    int32_t end = fill_batch(thread, &next, arguments[1].j, count, start, &arguments[5].ref);
    if (thread->exception)
        return VM_VOID;
    struct vm_method *walk = JDK_METHOD(WALKER, "doStackWalk", "(JIIII)Ljava/lang/Object;");
    return VM_CALL(thread, walk, arguments[0], VM_LONG((intptr_t)&next), VM_INT(skip),
                   VM_INT(count), VM_INT(start), VM_INT(end));
}

VM_BUILTIN(continue_walk, WALKER, "fetchStackFrames", "(JJII[Ljava/lang/Object;)I") {
    return VM_INT(fill_batch(thread, (struct vm_cursor *)arguments[2].j, arguments[1].j,
                             arguments[3].i, arguments[4].i, &arguments[5].ref));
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

static void hold_domain(struct vm_thread *thread, const struct vm_class *class, vm_handle first) {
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
        hold_domain(thread, is_privileged ? privilege.caller : method->holder, first);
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
