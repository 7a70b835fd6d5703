/* Checks on numbers that callers give. */
#pragma once
#include <stdbool.h>

/* Both ends are included. False for NaN. */
static inline bool yard_is_between(double number, double min, double max)
{
    return number >= min && number <= max;
}
