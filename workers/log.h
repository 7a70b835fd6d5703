/* Logging to stderr, one logfmt line an event, from any thread:
 *
 *   time=2026-01-31T12:00:00.000Z level=info event="serving" partition="main"
 *
 * Values are quoted and escaped, so a user's text cannot forge a field or a line. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

typedef enum { YARD_LOG_DEBUG = -1, YARD_LOG_INFO, YARD_LOG_WARN, YARD_LOG_ERROR } yard_log_level;

/* Passed by value. A zeroed one writes info and above. */
typedef struct {
    yard_log_level least;
} yard_logger;

/* Accepts "debug", "info", "warn" and "error". */
bool yard_log_level_parse(const char *name, yard_log_level *level);

/* After `event` come pairs of strings, a key and its value, and then NULL. Long values are cut. */
__attribute__((sentinel)) void yard_log(yard_logger logger, yard_log_level level, const char *event,
                                        ...);

/* A number as a value: yard_log(..., "threads", yard_log_number(count).text, NULL). */
typedef struct {
    char text[24];
} yard_log_digits;

yard_log_digits yard_log_number(unsigned long long number);
