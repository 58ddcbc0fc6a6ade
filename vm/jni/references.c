// Local, global and weak references.
#include "jni/interface.h"

// Deleted local references form a list of holes, newest first, so those of the current frame lead
// it. A hole holds null for the collector's sake, and its link lies in a parallel array.
static uint32_t *link_of(gc_ref *hole) {
    return hole - VM_MAX_LOCALS;
}

static gc_ref *take_hole(struct vm_thread *thread) {
    gc_ref *hole = thread->local_hole;
    thread->local_hole = hole + (int32_t)*link_of(hole);
    return hole;
}

jobject jni_local(struct vm_thread *thread, gc_ref object) {
    if (!object)
        return NULL;
    bool has_hole = thread->local_hole >= thread->local_frame;
    if (GC_UNLIKELY(!has_hole && thread->local_top == thread->local_limit))
        vm_fatal("a native method holds more than %d JNI local references", VM_MAX_LOCALS);
    gc_ref *slot = has_hole ? take_hole(thread) : thread->local_top++;
    *slot = object;
    return (jobject)slot;
}

void jni_drop_locals(struct vm_thread *thread, gc_ref *outer_frame) {
    while (thread->local_hole >= thread->local_frame)
        take_hole(thread);
    thread->local_top = thread->local_frame;
    thread->local_frame = outer_frame;
}

static void delete_local(JNIEnv *env, jobject object) {
    JNI_ENTER(env);
    // The arguments of a native method are left alone, since its frame still needs them.
    gc_ref *slot = (gc_ref *)object;
    if (slot < thread->locals || slot >= thread->local_top || !*slot)
        return;
    *slot = GC_NULL;
    if (slot >= thread->local_frame) {
        *link_of(slot) = (uint32_t)(thread->local_hole - slot);
        thread->local_hole = slot;
    }
}

static jobject new_local(JNIEnv *env, jobject object) {
    JNI_ENTER(env);
    return jni_local(thread, jni_ref(thread, object));
}

static jint ensure_local_capacity(JNIEnv *env, jint capacity) {
    const struct vm_thread *thread = jni_thread_of(env);
    return capacity >= 0 && capacity < thread->local_limit - thread->local_top ? JNI_OK : JNI_ERR;
}

static jint push_local_frame(JNIEnv *env, jint capacity) {
    if (ensure_local_capacity(env, capacity) != JNI_OK)
        return JNI_ERR;
    JNI_ENTER(env);
    // Links to the enclosing frames grow down from the area's end, where no collector looks.
    *--thread->local_limit = thread->local_frame - thread->locals;
    thread->local_frame = thread->local_top;
    return JNI_OK;
}

static jobject pop_local_frame(JNIEnv *env, jobject result) {
    JNI_ENTER(env);
    gc_ref object = jni_ref(thread, result);
    if (thread->local_limit < thread->handles)
        jni_drop_locals(thread, thread->locals + *thread->local_limit++);
    return jni_local(thread, object);
}

static jobject new_global(JNIEnv *env, jobject object) {
    JNI_ENTER(env);
    gc_ref target = jni_ref(thread, object);
    return target ? (jobject)gc_root_new(target) : NULL;
}

static jweak new_weak(JNIEnv *env, jobject object) {
    JNI_ENTER(env);
    gc_ref target = jni_ref(thread, object);
    return target ? (jweak)((char *)gc_weak_root_new(target) + JNI_WEAK_TAG) : NULL;
}

static struct gc_slot *slot_of(jobject object) {
    return (struct gc_slot *)((uintptr_t)object & ~(uintptr_t)JNI_WEAK_TAG);
}

static void delete_root(JNIEnv *env, jobject object) {
    JNI_ENTER(env);
    if (object)
        gc_root_free(slot_of(object));
}

static jboolean is_same_object(JNIEnv *env, jobject first, jobject second) {
    JNI_ENTER(env);
    // Asking whether a weak reference is cleared must not keep its object alive.
    if (!first != !second)
        return gc_weak_root_is_cleared(slot_of(first ? first : second));
    return jni_ref(thread, first) == jni_ref(thread, second);
}

static jobjectRefType get_reference_type(JNIEnv *env, jobject object) {
    const struct vm_thread *thread = jni_thread_of(env);
    if (!object)
        return JNIInvalidRefType;
    if ((uintptr_t)object & JNI_WEAK_TAG)
        return JNIWeakGlobalRefType;
    bool is_threads_own = (uintptr_t)object - (uintptr_t)thread->stack_base < thread->mapped_bytes;
    return is_threads_own ? JNILocalRefType : JNIGlobalRefType;
}

JNI_FILL_TABLE {
    jni_functions.NewLocalRef = new_local;
    jni_functions.DeleteLocalRef = delete_local;
    jni_functions.EnsureLocalCapacity = ensure_local_capacity;
    jni_functions.PushLocalFrame = push_local_frame;
    jni_functions.PopLocalFrame = pop_local_frame;
    jni_functions.NewGlobalRef = new_global;
    jni_functions.DeleteGlobalRef = delete_root;
    jni_functions.NewWeakGlobalRef = new_weak;
    jni_functions.DeleteWeakGlobalRef = delete_root;
    jni_functions.IsSameObject = is_same_object;
    jni_functions.GetObjectRefType = get_reference_type;
}
