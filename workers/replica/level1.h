/* The edits that workers of feature level 1 could read. Those workers left no mark on an edit that
 * they refused, so this is the only record of which those were. It shares no code with the readers
 * in use, and must never change: a new field, operation or value goes in those alone. */
#pragma once
#include <jansson.h>

#include "maps/base/entry.h"

typedef enum {
    YARD_LEVEL1_READS,
    YARD_LEVEL1_REFUSES,
    YARD_LEVEL1_REFUSES_USING_TOKEN, /* so late that the refusal is the outcome of its `once` */
    YARD_LEVEL1_NO_MEMORY,
} yard_level1;

/* Sets *body to the parsed object, which the caller releases, or to NULL if there is none. */
yard_level1 yard_level1_read(const yard_entry *entry, json_t **body);
