// The JVM_* functions that the JDK's libraries import, and so need in order to load, but that
// nothing calls here. If something does, it gets an error that names the function.
#include "jni/transition.h"
#include "runtime/exception.h"

// clang-format off

// Builtins take the place of the native methods that would call these.
#define REPLACED(X) \
    X(ArrayCopy) X(CallStackWalk) X(Clone) X(CurrentThread) X(CurrentTimeMillis) \
    X(FillInStackTrace) X(GetAndClearReferencePendingList) X(GetCallerClass) X(GetClassContext) \
    X(GetExtendedNPEMessage) X(GetInheritedAccessControlContext) X(GetNanoTimeAdjustment) \
    X(GetStackAccessControlContext) X(HasReferencePendingList) X(HoldsLock) X(IHashCode) \
    X(InitStackTraceElement) X(InitStackTraceElementArray) X(InternString) X(Interrupt) \
    X(IsThreadAlive) X(LatestUserDefinedLoader) X(MonitorNotify) X(MonitorNotifyAll) \
    X(MonitorWait) X(MoreStackWalk) X(PhantomReferenceRefersTo) X(ReferenceClear) \
    X(ReferenceRefersTo) X(ResumeThread) X(SetNativeThreadName) X(SetThreadPriority) X(Sleep) \
    X(StartThread) X(StopThread) X(SupportsCX8) X(SuspendThread) X(WaitForReferencePendingList) \
    X(Yield)

// There is no archive of classes.
#define ARCHIVING(X) \
    X(DefineArchivedModules) X(DumpClassListToFile) X(DumpDynamicArchive) \
    X(LogLambdaFormInvoker) X(LookupLambdaProxyClassFromArchive) \
    X(RegisterLambdaProxyClassForArchiving)

// clang-format on

static jlong refuse(const char *name) {
    if (!vm_thread_current())
        vm_fatal("%s is not supported", name);
    JNI_ENTER(jni_env_of(vm_thread_current()));
    vm_throw(thread, "java/lang/UnsupportedOperationException", "gclab does not support %s", name);
    return 0;
}

#define REFUSE(name)                                                                               \
    JVM_FUNCTION(jlong, JVM_##name, void) {                                                        \
        return refuse("JVM_" #name);                                                               \
    }

REPLACED(REFUSE)
ARCHIVING(REFUSE)
