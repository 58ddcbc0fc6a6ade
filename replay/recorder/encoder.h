// Turns steps into the bytes of a trace, in their short forms where those fit.
#ifndef REPLAY_ENCODER_H
#define REPLAY_ENCODER_H

#include "format/format.h"

#include <stdbool.h>

// The length of what is no array.
#define ENCODER_NO_LENGTH UINT32_MAX

struct step {
    // That of the long form.
    uint8_t code;
    bool is_on_record;
    // A load whose value is never a holder.
    bool is_fetch;
    // For the script.
    bool is_pointless : 1, frees_holder : 1, frees_value : 1;
    // Names in the script, and register operands here; or zero.
    uint32_t holder, value;
    // A type or a root; and a length or an offset / 4. A copy goes from index `number` of `value`
    // to index `detail` of `holder`. TRACE_LINGER has its second root in `detail`.
    uint32_t number, detail, count;
};

void encoder_write(const struct step *steps, size_t count);

#endif
