// Access control (JVMS 5.4.4): packages, modules and nests.
#include <inttypes.h>

#include "classfile/attribute.h"
#include "runtime/metadata.h"
#include "runtime/names.h"
#include "runtime/resolve.h"

static char *module_name(const struct vm_module *module) {
    return module->name ? vm_format("module %s", module->name)
                        : vm_format("unnamed module @0x%" PRIx64, module->id);
}

static void throw_across_modules(struct vm_thread *thread, const struct vm_class *from,
                                 const struct vm_class *class, const char *role, bool reads) {
    VM_TEXT user = vm_class_name(from);
    VM_TEXT name = vm_class_name(class);
    VM_TEXT reader = module_name(from->package->module);
    VM_TEXT owner = module_name(class->package->module);
    VM_TEXT package = vm_replace(class->package->name, '/', '.');
    VM_TEXT reason = reads ? vm_format("%s does not export %s to %s", owner, package, reader)
                           : vm_format("%s does not read %s", reader, owner);
    vm_throw(thread, VM_ILLEGAL_ACCESS,
             "%s%sclass %s (in %s) cannot access class %s (in %s) because %s", role ? role : "",
             role ? " access check failed: " : "", user, reader, name, owner, reason);
}

static void throw_across_packages(struct vm_thread *thread, const struct vm_class *from,
                                  const struct vm_class *class, const char *role) {
    VM_TEXT user = vm_class_name(from);
    VM_TEXT name = vm_class_name(class);
    VM_TEXT origins = vm_class_origins(role ? from : class, role ? class : from);
    bool is_abstract = (class->access & (ACC_ABSTRACT | ACC_INTERFACE)) == ACC_ABSTRACT;
    if (role)
        vm_throw(thread, VM_ILLEGAL_ACCESS, "class %s cannot access its %s%s %s (%s)", user,
                 is_abstract ? "abstract " : "", role, name, origins);
    else
        vm_throw(thread, VM_ILLEGAL_ACCESS, "failed to access class %s from class %s (%s)", name,
                 user, origins);
}

bool vm_check_class_access(struct vm_thread *thread, const struct vm_class *from,
                           const struct vm_class *class, const char *role) {
    while (class->component)
        class = class->component;
    if (class->kind != 'L' || from->package == class->package || from->is_privileged)
        return true;
    if (!(class->access & ACC_PUBLIC)) {
        throw_across_packages(thread, from, class, role);
        return false;
    }
    pthread_mutex_lock(&vm_classes_lock);
    bool reads = vm_module_reads(from->package->module, class->package->module);
    bool may_use = vm_module_may_use(from->package->module, class->package);
    pthread_mutex_unlock(&vm_classes_lock);
    if (!reads || !may_use)
        throw_across_modules(thread, from, class, role, reads);
    return reads && may_use;
}

struct vm_class *vm_nest_host(struct vm_thread *thread, struct vm_class *class) {
    if (class->nest_host)
        return class->nest_host;
    const uint8_t *named =
        attribute_find(&class->file, class->file.attributes, ATTRIBUTE_NEST_HOST);
    struct vm_class *host = named ? vm_resolve_class(thread, class, classfile_u2(named)) : NULL;
    if (vm_pending_is(thread, "java/lang/VirtualMachineError"))
        return NULL;
    thread->exception = GC_NULL;
    if (!host || host->package != class->package ||
        !attribute_lists_class(
            &host->file, attribute_find(&host->file, host->file.attributes, ATTRIBUTE_NEST_MEMBERS),
            class->name))
        host = class;
    class->nest_host = host;
    return host;
}

bool vm_may_access_member(struct vm_thread *thread, struct vm_class *from,
                          const struct vm_class *named, struct vm_class *holder, uint16_t access) {
    if (access & ACC_PUBLIC || from == holder || from->is_privileged)
        return true;
    if (access & ACC_PRIVATE) {
        const struct vm_class *host = vm_nest_host(thread, from);
        return host && host == vm_nest_host(thread, holder);
    }
    if (from->package == holder->package)
        return true;
    return access & ACC_PROTECTED && vm_is_subtype(from, holder) &&
           (access & ACC_STATIC || vm_is_subtype(from, named) || vm_is_subtype(named, from));
}
