/* The ID of an entry in a log: a time in milliseconds and a sequence number. IDs increase along
 * the log, and the ID of the last edit to a world is that world's version. */
#pragma once
#include "maps/base/bytes.h"

enum { YARD_ID_TEXT_SIZE = 42 }; /* two 64-bit numbers, a dash and a NUL */

/* No entry has 0-0, which therefore means "none". */
typedef struct {
    uint64_t ms, sequence;
} yard_id;

/* Accepts exactly "MS-SEQUENCE". */
bool yard_id_parse(yard_bytes text, yard_id *id);

/* Writes "MS-SEQUENCE" and a NUL, and returns `text`. */
const char *yard_id_format(yard_id id, char text[YARD_ID_TEXT_SIZE]);

/* Negative, zero or positive as `a` is before, at or after `b`. */
int yard_id_compare(yard_id a, yard_id b);

static inline bool yard_id_is_set(yard_id id)
{
    return id.ms != 0 || id.sequence != 0;
}
