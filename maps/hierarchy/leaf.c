#include "maps/hierarchy/leaf.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    yard_outline outline;
    uint32_t count;
    uint16_t spots[YARD_MAX_PORTALS];
} portal_list;

void yard_leaf_bench_clear(yard_leaf_bench *bench)
{
    free(bench->marks.items);
    free(bench->first_run.items);
    free(bench->runs.items);
}

static void list_portals(const uint64_t chosen[YARD_SIDES], portal_list *portals)
{
    *portals = (portal_list){0};
    for (yard_side side = 0; side < YARD_SIDES; side++) {
        for (uint64_t rest = chosen[side]; rest; rest &= rest - 1)
            portals->spots[portals->count++] =
                (uint16_t)yard_side_spot(side, __builtin_ctzll(rest));
        portals->outline.start[side + 1] = portals->count;
    }
}

static bool find_marks(yard_leaf_bench *bench, const yard_kernels *kernels,
                       const yard_ground *ground, const portal_list *portals)
{
    if (!YARD_RESERVE(bench->marks, (size_t)portals->count * YARD_PLANE))
        return false;
    bench->marks.count = (size_t)portals->count * YARD_PLANE;
    yard_sweep *sweep = &bench->sweep;
    if (portals->count > 0)
        yard_sweep_set_ground(sweep, ground);
    for (uint32_t first = 0; first < portals->count; first += YARD_LANES) {
        uint32_t lanes = portals->count - first < YARD_LANES ? portals->count - first : YARD_LANES;
        yard_sweep_clear(sweep);
        for (uint32_t lane = 0; lane < lanes; lane++)
            yard_sweep_at(sweep, portals->spots[first + lane])[lane] = 0;
        yard_sweep_run(sweep, kernels);
        for (uint32_t lane = 0; lane < lanes; lane++) {
            uint32_t *plane = bench->marks.items + (size_t)(first + lane) * YARD_PLANE;
            for (int spot = 0; spot < YARD_PLANE; spot++)
                plane[spot] = yard_sweep_at(sweep, spot)[lane];
        }
    }
    return true;
}

static bool trace_runs(yard_leaf_bench *bench, const uint32_t *plane, int spot)
{
    while (plane[spot] != 0 && plane[spot] != YARD_MARK_FAR) {
        unsigned direction = yard_mark_direction(plane[spot]);
        int offset = yard_spot_offset(direction);
        unsigned length = 0;
        for (uint32_t way = plane[spot] & YARD_MARK_WAY;
             plane[spot] != 0 && (plane[spot] & YARD_MARK_WAY) == way; spot += offset)
            length++;
        if (!YARD_PUSH(bench->runs, (uint8_t)((length - 1) << YARD_RUN_SHIFT | direction)))
            return false;
    }
    return true;
}

static bool find_runs(yard_leaf_bench *bench, const portal_list *portals)
{
    bench->runs.count = bench->first_run.count = 0;
    for (uint32_t from = 0; from < portals->count; from++)
        for (size_t to = 0; to < from; to++)
            if (!YARD_PUSH(bench->first_run, (uint32_t)bench->runs.count) ||
                !trace_runs(bench, bench->marks.items + to * YARD_PLANE, portals->spots[from]))
                return false;
    return YARD_PUSH(bench->first_run, (uint32_t)bench->runs.count);
}

static bool marks_are_narrow(const yard_leaf_bench *bench)
{
    uint32_t too_wide = 0;
    for (size_t i = 0; i < bench->marks.count; i++)
        too_wide |= bench->marks.items[i] - YARD_NARROW_FAR < YARD_MARK_FAR - YARD_NARROW_FAR;
    return !too_wide;
}

/* Hands out the next `bytes` of a leaf's storage, holding a copy of `content` unless it is NULL. */
static void *take(char **storage, size_t bytes, const void *content)
{
    void *taken = *storage;
    *storage += bytes;
    return content ? memcpy(taken, content, bytes) : taken;
}

static void store_marks(yard_leaf *leaf, const yard_leaf_bench *bench, bool narrow, char **storage)
{
    size_t count = bench->marks.count;
    const uint32_t *marks = bench->marks.items;
    if (!narrow) {
        leaf->wide_marks = take(storage, count * sizeof *marks, marks);
        return;
    }
    uint16_t *narrowed = take(storage, count * sizeof *narrowed, NULL);
    for (size_t i = 0; i < count; i++)
        narrowed[i] = (uint16_t)marks[i]; /* YARD_MARK_FAR becomes YARD_NARROW_FAR */
    leaf->narrow_marks = narrowed;
}

static void fill_distances(const yard_leaf *leaf, uint32_t *distances)
{
    uint32_t count = yard_leaf_portal_count(leaf);
    for (uint32_t from = 0; from < count; from++) {
        uint32_t *row = distances + (size_t)from * leaf->cluster.stride;
        yard_row_clear(row, leaf->cluster.stride);
        for (uint32_t to = 0; to < count; to++) {
            row[to] = yard_mark_distance(yard_leaf_mark(leaf, from, leaf->portal_spots[to]));
            /* A corner can be a portal of two sides. Keeping the two apart means that every
             * crossing gets nearer, so that unpacking a path ends. */
            if (row[to] == 0 && to != from)
                row[to] = 1;
        }
    }
}

static yard_leaf *assemble(yard_hash key, const yard_leaf_bench *bench, const portal_list *portals)
{
    bool narrow = marks_are_narrow(bench);
    size_t stride = yard_whole_lanes(portals->count);
    size_t table_bytes = portals->count * stride * sizeof(uint32_t);
    size_t pair_bytes = bench->first_run.count * sizeof(uint32_t);
    size_t mark_bytes = bench->marks.count * (narrow ? sizeof(uint16_t) : sizeof(uint32_t));
    size_t spot_bytes = portals->count * sizeof(uint16_t);
    yard_leaf *leaf = yard_part_allocate(key, sizeof *leaf + table_bytes + pair_bytes + mark_bytes +
                                                  spot_bytes + bench->runs.count);
    if (!leaf)
        return NULL;
    *leaf = (yard_leaf){.cluster = {.part = leaf->cluster.part,
                                    .outline = portals->outline,
                                    .stride = (uint32_t)stride,
                                    .strides_below = (uint32_t)stride}};
    char *storage = (char *)leaf->storage;
    uint32_t *distances = take(&storage, table_bytes, NULL);
    leaf->first_run = take(&storage, pair_bytes, bench->first_run.items);
    store_marks(leaf, bench, narrow, &storage);
    leaf->portal_spots = take(&storage, spot_bytes, portals->spots);
    leaf->runs = take(&storage, bench->runs.count, bench->runs.items);
    fill_distances(leaf, distances);
    leaf->cluster.distances = distances;
    leaf->cluster.outward = yard_cluster_hash_outward(&leaf->cluster);
    leaf->cluster.leaf_strides = (uint32_t)stride;
    leaf->cluster.longest_climb = yard_cluster_longest(&leaf->cluster);
    return leaf;
}

const yard_leaf *yard_leaf_derive(yard_parts *parts, const yard_kernels *kernels,
                                  yard_leaf_bench *bench, const yard_ground *ground,
                                  const uint64_t portals[YARD_SIDES])
{
    yard_hash input =
        yard_hash_extend(yard_part_name(ground), portals, YARD_SIDES * sizeof *portals);
    yard_hash key = yard_part_key(YARD_PART_LEAF, input);
    const yard_leaf *known = yard_part_find(parts, key);
    if (known)
        return known;
    portal_list list;
    list_portals(portals, &list);
    if (!find_marks(bench, kernels, ground, &list) || !find_runs(bench, &list))
        return NULL;
    yard_leaf *leaf = assemble(key, bench, &list);
    if (!leaf)
        return NULL;
    leaf->cluster.part.held[0] = leaf->ground = yard_part_retain(ground);
    return yard_part_publish(parts, leaf);
}
