/* Many snapshots as bytes, with each distinct tile and block stored once, so that forks are still
 * shared when they are read back. All numbers are little-endian and 32 bits wide:
 *
 *   the number of nodes, then each: 0 and a tile's 1,024 cells, or 1 and two earlier nodes' indexes
 *   the number of snapshots, then each: x, y, width, height and its root's index
 *
 * Format 1, which is only read, ends there. Formats 2 and 4 go on with the grids and features, as
 * features.h describes. Checkpoints share these numbers, and have a format 3 of their own.
 *
 * In format 4, a snapshot with several floors or with heights has 65,536 added to its width. After
 * its root come the number of its floors, its yard_up and, unless that is 0, the index of its
 * heights' root. Both trees cover the stack of floors (layout.h), and are 0 between them. */
#pragma once
#include "maps/world/archive/stream.h"
#include "maps/world/snapshot.h"

/* What must be known of an archive before its first byte is sent. */
typedef struct {
    size_t size;
    uint32_t node_count, record_count;
    bool is_extended; /* it has format 4, not 2 */
} yard_archive_plan;

YARD_MUST_USE yard_status yard_archive_measure(yard_snapshot *const *snapshots, size_t count,
                                               yard_archive_plan *plan);

/* Gives the snapshots that were measured to `sink`, a few bytes at a time. */
YARD_MUST_USE yard_status yard_archive_send(yard_snapshot *const *snapshots, size_t count,
                                            yard_archive_plan plan, yard_sink sink);

/* Does both, and appends to `archive`. */
YARD_MUST_USE yard_status yard_archive_write(yard_snapshot *const *snapshots, size_t count,
                                             yard_archive *archive);

/* Reads exactly `count` snapshots, which the caller then owns. Bytes that are not such an archive
 * give YARD_ERR_INVALID; on any failure no snapshot is left to release. */
YARD_MUST_USE yard_status yard_archive_read(const uint8_t *bytes, size_t size,
                                            yard_snapshot **snapshots, size_t count);

/* Whether it has one floor and no heights, as every world has before format 4. */
bool yard_archive_is_flat(const yard_snapshot *snapshot);

/* Whether it is also a square grid with no features or frame, which is all that format 1 holds. */
bool yard_archive_fits_format_1(const yard_snapshot *snapshot);
