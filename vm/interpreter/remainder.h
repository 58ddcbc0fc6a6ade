// Java's % on doubles and floats. It is exact, so a float's can be taken as a double.
#ifndef VM_INTERPRETER_REMAINDER_H
#define VM_INTERPRETER_REMAINDER_H

#include <math.h>
#include <stdint.h>

// Script languages keep their integers as doubles, and fmod takes many times as long as a division.
static inline double real_remainder(double dividend, double divisor) {
    const double a = fabs(dividend), b = fabs(divisor);
    if (a < 0x1p63 && b >= 1 && b < 0x1p63 && (double)(int64_t)a == a && (double)(int64_t)b == b)
        return copysign((double)((int64_t)a % (int64_t)b), dividend);
    return fmod(dividend, divisor);
}

#endif
