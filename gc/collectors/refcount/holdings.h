// The counted reference objects, and what their uncounted fields hold alive. Only for pauses.
//
// The collector writes a reference object's referent, pending link and done field itself, without a
// barrier. So a table remembers what each field has given a count to, and each pause compares.
#ifndef GCLAB_REFCOUNT_HOLDINGS_H
#define GCLAB_REFCOUNT_HOLDINGS_H

#include <gclab/collector.h>

// It is never given GC_NULL.
typedef void holdings_action(gc_ref object);

// Adds a reference object that has got its first count, and counts what it holds.
void holdings_add(gc_ref reference, bool clear_soft, holdings_action *count);

// For each field that has changed, the first counts what it holds now; that may add more reference
// objects. The second follows it, and releases what the field held before.
void holdings_count_changes(bool clear_soft, holdings_action *count);
void holdings_release_changes(bool clear_soft, holdings_action *release);

// Takes out the reference objects that are dead, and releases what they held.
void holdings_retain(bool (*is_live)(gc_ref reference), holdings_action *release);

size_t holdings_size(void);
gc_ref holdings_reference_at(size_t index);

// Calls `visit` once for each count that the table has given.
void holdings_for_each(holdings_action *visit);

#endif
