/* Logging to stderr, one logfmt line an event, from any thread:
 *
 *   time=2026-01-31T12:00:00.000Z level=info event="serving" partition="main"
 *
 * Values are quoted and escaped, so a user's text cannot forge a field or a line. */
#pragma once
#include <stdatomic.h>

typedef enum { YARD_LOG_DEBUG, YARD_LOG_INFO, YARD_LOG_WARN, YARD_LOG_ERROR } yard_log_level;

typedef struct {
    _Atomic yard_log_level min;
} yard_logger;

/* After `event` come pairs of strings, a key and its value, and then NULL. */
__attribute__((sentinel)) void yard_log(const yard_logger *logger, yard_log_level level,
                                        const char *event, ...);

/* A number as a value: yard_log(..., "threads", yard_log_number(count).text, NULL). */
typedef struct {
    char text[24];
} yard_log_digits;

yard_log_digits yard_log_number(unsigned long long number);
