/* What an edit could read or change, found without parsing its `changes`. It may be more than the
 * edit turns out to touch, and is never less. */
#pragma once
#include "workers/protocol/json.h"

typedef enum {
    YARD_TOUCHES_WORLD, /* `world` alone, or nothing if that is empty */
    YARD_TOUCHES_SAVED, /* the worlds of a saved file, which ends `upload` unless that is empty */
    YARD_TOUCHES_ALL,
} yard_extent;

typedef struct {
    yard_extent extent;
    yard_name world, from, once, upload; /* empty where there is none */
    bool adds_no_world;
    bool continues_upload; /* its offset is not 0 */
} yard_footprint;

yard_footprint yard_footprint_of(const yard_entry *entry);
