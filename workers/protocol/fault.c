#include "workers/protocol/fault.h"

#include <stdarg.h>
#include <stdio.h>

bool yard_refuse(yard_fault *fault, yard_fault_code code, const char *format, ...)
{
    fault->code = code;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault->message, sizeof fault->message, format, arguments);
    va_end(arguments);
    return false;
}

bool yard_refuse_for_memory(yard_fault *fault)
{
    return yard_refuse(fault, YARD_NO_MEMORY, "the worker ran out of memory");
}

const char *yard_fault_name(yard_fault_code code)
{
    static const char *const names[YARD_FAULT_CODES] = {
        [YARD_NO_FAULT] = "ok",
        [YARD_BAD_REQUEST] = "bad_request",
        [YARD_TOO_LARGE] = "too_large",
        [YARD_UNKNOWN_WORLD] = "unknown_world",
        [YARD_UNKNOWN_PROFILE] = "unknown_profile",
        [YARD_WORLD_EXISTS] = "world_exists",
        [YARD_VERSION_CONFLICT] = "version_conflict",
        [YARD_VERSION_GONE] = "version_gone",
        [YARD_VERSION_LOST] = "version_lost",
        [YARD_UNSUPPORTED] = "unsupported",
        [YARD_EXPIRED] = "expired",
        [YARD_OVERLOADED] = "overloaded",
        [YARD_FAILED] = "failed",
        [YARD_NO_MEMORY] = "overloaded",
    };
    return names[code];
}
