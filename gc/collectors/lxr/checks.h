// What -XX:+VerifyHeap checks of the counts and the remembered set.
#ifndef GCLAB_LXR_CHECKS_H
#define GCLAB_LXR_CHECKS_H

void lxr_add_checks(void);
// The counts and the set catch up with the mutators only in a pause that collects.
void lxr_check_after_this_pause(void);

#endif
