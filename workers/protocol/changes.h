/* The `changes` of an edit or a job: their option tables, and reading and applying a list. */
#pragma once
#include "maps/world/snapshot.h"
#include "workers/protocol/options.h"

/* A zeroed list is empty. */
typedef struct {
    yard_change *items; /* each owns its shape's points, and a reference to its feature */
    size_t count;
    struct yard_positions *positions; /* for each item; NULL if all are in cells */
    size_t first_with_diagonal;       /* from 1; a hex world must refuse even the default rule */
    bool takes_data;                  /* one of them does */
    yard_bytes data;                  /* borrowed: all that they take */
} yard_changes;

/* A yard_table_list of the kinds of change. */
const yard_option_table *yard_change_table(size_t number);

/* The `coordinates` beside the list are those of each change that has none of its own. Clear the
 * list afterwards whether or not this succeeds. */
bool yard_changes_read(yard_json list, size_t max, yard_changes *changes);
void yard_changes_clear(yard_changes *changes);

/* Refuses data that no change takes. Its length is checked when they are applied. */
bool yard_changes_give_data(yard_changes *changes, yard_bytes data, yard_fault *fault);

/* Replaces *snapshot by its next version, or leaves it alone and sets the fault, which is
 * YARD_EXPIRED if the stop check ended it. */
bool yard_changes_apply_until(const yard_changes *changes, yard_stop stop, yard_snapshot **snapshot,
                              yard_fault *fault);
