/* A table stored as its differences from a whole one, the reference. A few walls change about one
 * distance in fifty of each table above them, so the instances of a map read the same tables, each
 * through its own patches. */
#pragma once
#include "maps/hierarchy/row.h"

enum { YARD_MAX_PATCHED_ROW_BYTES = 4096 };

/* Neighbouring portals, by their first's number in each of two versions of a cluster. */
typedef struct {
    uint32_t earlier, later, count;
} yard_match;

#define YARD_UNMATCHED UINT32_MAX

typedef struct {
    yard_row reference;
    uint32_t reference_stride, stride;
    /* With the reference's portals, in order. An unmatched portal starts as YARD_FAR from all. */
    const yard_match *matches;
    uint32_t match_count;
    bool is_renumbered;
    /* Row n has the changes from first_change[n] up to first_change[n + 1], in order of column. */
    const uint32_t *first_change;
    const uint16_t *columns;
    const void *distances; /* as wide as the reference's */
} yard_patch;

/* With spare lanes, so that a kernel may read past the end of the row. */
typedef union {
    uint16_t narrow[YARD_MAX_PATCHED_ROW_BYTES / sizeof(uint16_t) + YARD_LANES];
    uint32_t wide[YARD_MAX_PATCHED_ROW_BYTES / sizeof(uint32_t) + YARD_LANES];
} yard_row_buffer;

/* The reference's number for a portal, or YARD_UNMATCHED. */
uint32_t yard_patch_in_reference(const yard_patch *patch, uint32_t portal);

/* A portal's row before its changes: the reference's own, or a copy in `space`, which holds one. */
yard_row yard_patch_unchanged_row(const yard_patch *patch, uint32_t portal, void *space);

/* The same with its changes. Only the first `length` distances are right. */
yard_row yard_patch_row(const yard_patch *patch, uint32_t portal, uint32_t length, void *space);

uint32_t yard_patch_distance(const yard_patch *patch, uint32_t from, uint32_t to);
