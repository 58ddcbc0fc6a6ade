// java.lang.ref, whose handler thread takes what the collector has cleared.
#ifndef VM_JDK_REFERENCES_H
#define VM_JDK_REFERENCES_H

// Runs in the pause.
void jdk_references_after_collection(void);

#endif
