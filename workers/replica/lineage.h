/* The versions of a world, as a replica keeps them. */
#pragma once
#include "workers/replica/replica.h"

/* A lineage's node in directory.h. */
typedef struct {
    struct yard_lineage *sides[2]; /* the names before its own, and those after */
    uint64_t expiry_ms;            /* its world's; 0 if it is not in the directory */
    uint64_t first_expiry_ms, last_expiry_ms;
} yard_listing;

/* One effect of an edit. An event that made a version lives on after it is settled, for as long as
 * that version is its world's oldest. */
typedef struct yard_event {
    struct yard_event *next;
    yard_world world; /* its `version` is the edit's ID, whatever the effect */
    size_t entry_bytes, weight;
    struct yard_lineage *lineage;
    struct yard_event *older, *newer; /* in that lineage */
    yard_limits *limits;
} yard_event;

/* The versions of every world that has had this name, including its deletions. */
typedef struct yard_lineage {
    yard_index_entry entry;
    yard_event *oldest, *newest;
    yard_listing listing;
    char name[];
} yard_lineage;
