// Modified UTF-8, in which names and JNI's text are written: one to three bytes for each UTF-16
// unit, and two for NUL.
#ifndef VM_CLASSFILE_UTF8_H
#define VM_CLASSFILE_UTF8_H

#include <stddef.h>
#include <stdint.h>

// Reads one unit and steps past it. A byte that starts no sequence stands for itself.
static inline uint16_t utf8_decode(const char **text) {
    const uint8_t *bytes = (const uint8_t *)*text;
    if ((bytes[0] & 0xe0) == 0xc0 && (bytes[1] & 0xc0) == 0x80) {
        *text += 2;
        return (bytes[0] & 0x1f) << 6 | (bytes[1] & 0x3f);
    }
    if ((bytes[0] & 0xf0) == 0xe0 && (bytes[1] & 0xc0) == 0x80 && (bytes[2] & 0xc0) == 0x80) {
        *text += 3;
        return (bytes[0] & 0x0f) << 12 | (bytes[1] & 0x3f) << 6 | (bytes[2] & 0x3f);
    }
    *text += 1;
    return bytes[0];
}

static inline size_t utf8_width(uint16_t unit) {
    return unit && unit < 0x80 ? 1 : unit < 0x800 ? 2 : 3;
}

// Returns the end of what it wrote.
static inline char *utf8_encode(uint16_t unit, char *text) {
    size_t width = utf8_width(unit);
    if (width == 3)
        *text++ = 0xe0 | unit >> 12;
    if (width > 1)
        *text++ = (width == 2 ? 0xc0 : 0x80) | (unit >> 6 & 0x3f);
    *text++ = width == 1 ? unit : 0x80 | (unit & 0x3f);
    return text;
}

#endif
