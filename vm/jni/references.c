// Local, global and weak references.
#include "jni/interface.h"

// A deleted local reference leaves a hole. Holes at the top are popped and the last other one is
// reused, so the usual loops that make and delete references need no more room as they go.
jobject jni_local(struct vm_thread *thread, gc_ref object) {
    if (!object)
        return NULL;
    gc_ref *slot = thread->local_hole;
    thread->local_hole = NULL;
    if (slot < thread->local_frame || slot >= thread->local_top || *slot) {
        if (GC_UNLIKELY(thread->local_top == thread->local_limit))
            vm_fatal("a native method has made too many JNI local references");
        slot = thread->local_top++;
    }
    *slot = object;
    return (jobject)slot;
}

static bool is_local(const struct vm_thread *thread, jobject object) {
    return (gc_ref *)object >= thread->locals && (gc_ref *)object < thread->local_limit;
}

static void delete_local(JNIEnv *env, jobject object) {
    JNI_ENTER(env);
    // The arguments of a native method are left alone, since its frame still needs them.
    if (!is_local(thread, object))
        return;
    thread->local_hole = (gc_ref *)object;
    *thread->local_hole = GC_NULL;
    while (thread->local_top > thread->local_frame && !thread->local_top[-1])
        thread->local_top--;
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
    if (thread->local_limit < thread->handles) {
        thread->local_top = thread->local_frame;
        thread->local_frame = thread->locals + *thread->local_limit++;
    }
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

void jni_add_reference_functions(jni_table *table) {
    table->NewLocalRef = new_local;
    table->DeleteLocalRef = delete_local;
    table->EnsureLocalCapacity = ensure_local_capacity;
    table->PushLocalFrame = push_local_frame;
    table->PopLocalFrame = pop_local_frame;
    table->NewGlobalRef = new_global;
    table->DeleteGlobalRef = delete_root;
    table->NewWeakGlobalRef = new_weak;
    table->DeleteWeakGlobalRef = delete_root;
    table->IsSameObject = is_same_object;
    table->GetObjectRefType = get_reference_type;
}
