/* Why an entry is refused: what an error reply says. */
#pragma once
#include <stdbool.h>

#include "maps/base/status.h"

typedef enum {
    YARD_NO_FAULT,
    YARD_BAD_REQUEST,
    YARD_TOO_LARGE,
    YARD_UNKNOWN_WORLD,
    YARD_UNKNOWN_PROFILE,
    YARD_WORLD_EXISTS,
    YARD_VERSION_CONFLICT,
    YARD_VERSION_GONE,
    YARD_VERSION_LOST,
    YARD_UNSUPPORTED,
    YARD_EXPIRED,
    YARD_OVERLOADED,
    YARD_FAILED,
    YARD_NO_MEMORY, /* this worker's own trouble: `overloaded` to a job, and fatal to an edit */
    YARD_FAULT_CODES,
} yard_fault_code;

typedef struct {
    yard_fault_code code;
    char message[400];
} yard_fault;

/* These return false, so that a check can end with `|| yard_refuse(...)`. */
__attribute__((format(printf, 3, 4))) bool yard_refuse(yard_fault *fault, yard_fault_code code,
                                                       const char *format, ...);
bool yard_refuse_for_memory(yard_fault *fault);

const char *yard_fault_name(yard_fault_code code);
