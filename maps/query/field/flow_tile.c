#include "maps/query/field/flow_tile.h"

#include "maps/query/field/values.h"

/* The portals that ways leave the tile or the floor by, or take a link by. Any other is as well
 * served by a walk to one of these. */
typedef struct {
    uint32_t count;
    struct {
        uint16_t portal, takes_ramp;
        uint32_t label; /* its distance beyond the base, shifted as a label */
    } items[YARD_MAX_PORTALS];
} exit_list;

/* Lists the portals that no other portal of the tile, nor an exact label, serves as well.
 * Returns the base. */
static uint32_t find_exits(const yard_kernels *kernels, yard_tile_potentials tile, exit_list *exits)
{
    uint32_t count = yard_leaf_portal_count(tile.leaf);
    uint32_t base = tile.near_labels ? 0 : YARD_FAR;
    uint32_t led[YARD_MAX_PORTALS + YARD_LANES];
    kernels->find_led(led, tile.distances, tile.leaf->walks, count);
    exits->count = 0;
    for (uint32_t portal = 0; portal < count; portal++) {
        uint32_t distance = tile.distances[portal];
        /* A ramp step counts even if a walk is as short, as in yard_potentials_label. */
        const bool takes_ramp = yard_portal_takes_ramp(tile, portal);
        if (!takes_ramp &&
            (led[portal] || distance == YARD_FAR || tile.leaf->portals[portal] == YARD_NO_CELL ||
             (tile.near_labels &&
              yard_label_distance(tile.near_labels[tile.leaf->portals[portal]]) <= distance)))
            continue;
        exits->items[exits->count].portal = (uint16_t)portal;
        exits->items[exits->count].takes_ramp = takes_ramp;
        exits->items[exits->count++].label = distance;
        /* A step east at distance 0 would be the label of a goal. */
        base = yard_lesser(base, distance - takes_ramp);
    }
    for (uint32_t i = 0; i < exits->count; i++)
        exits->items[i].label = (exits->items[i].label - base) << YARD_LABEL_SHIFT;
    return base == YARD_FAR ? 0 : base << YARD_LABEL_SHIFT;
}

static void find_labels(const yard_kernels *kernels, yard_tile_potentials tile,
                        const exit_list *exits, uint32_t labels[YARD_NAV_TILE_CELLS])
{
    uint32_t slots[YARD_SLOTS];
    for (int slot = 0; slot < YARD_SLOTS; slot++)
        slots[slot] = YARD_LABEL_FAR;
    for (uint32_t i = 0; i < exits->count; i++) {
        uint32_t *own = &slots[yard_slot_of(tile.leaf->portals[exits->items[i].portal])];
        uint32_t kept = yard_lesser(*own, exits->items[i].label +
                                              yard_label_on_portal(tile, exits->items[i].portal));
        yard_compressed_field_relax(&tile.leaf->fields, kernels, exits->items[i].portal,
                                    exits->items[i].label, slots);
        *own = kept;
    }
    yard_slots_to_cell_indexes(slots, labels);
    for (int i = 0; tile.near_labels && i < YARD_NAV_TILE_CELLS; i++)
        labels[i] = yard_lesser(labels[i], tile.near_labels[i]);
}

static yard_hash key_of(yard_tile_potentials tile, const exit_list *exits, yard_field_format format)
{
    yard_hash name = yard_hash_extend(yard_interned_name(tile.leaf), exits->items,
                                      exits->count * sizeof *exits->items);
    if (tile.near_labels)
        name = yard_hash_extend(name, tile.near_labels, sizeof(yard_tile_labels));
    return yard_interned_key(format == YARD_FIELD_COST ? YARD_INTERNED_COST_FLOW_TILE
                                                       : YARD_INTERNED_WAY_FLOW_TILE,
                             name);
}

static bool fits_narrow(const uint32_t labels[YARD_NAV_TILE_CELLS])
{
    const uint32_t limit = (uint32_t)YARD_NARROW_FAR << YARD_LABEL_SHIFT;
    uint32_t too_wide = 0;
    for (int i = 0; i < YARD_NAV_TILE_CELLS; i++)
        too_wide |= labels[i] - limit < YARD_LABEL_FAR - limit;
    return !too_wide;
}

static void store_narrow(uint16_t *distances, const uint32_t *labels)
{
    for (int x = 0; x < YARD_TILE; x++)
        distances[x] =
            (uint16_t)yard_min((int32_t)(labels[x] >> YARD_LABEL_SHIFT), YARD_NARROW_FAR);
}

static const yard_flow_tile *make_flow_tile(yard_interner *interner, const yard_kernels *kernels,
                                            yard_tile_potentials tile, const exit_list *exits,
                                            yard_field_format format, yard_hash key)
{
    uint32_t labels[YARD_NAV_TILE_CELLS];
    find_labels(kernels, tile, exits, labels);
    const bool is_narrow = format == YARD_FIELD_COST && fits_narrow(labels);
    const size_t cell_bytes = is_narrow ? sizeof(uint16_t) : yard_field_cell_bytes(format);
    yard_flow_tile *flow_tile =
        yard_interned_allocate(key, sizeof *flow_tile + YARD_TILE_CELLS * cell_bytes);
    if (!flow_tile)
        return NULL;
    flow_tile->is_narrow = is_narrow;
    for (yard_side side = 0; side < YARD_SIDES; side++)
        for (int position = 0; position < YARD_SPAN; position++)
            flow_tile->edges[side][position] = labels[yard_side_cell_index(side, position)];
    for (int y = 0; y < YARD_TILE; y++) {
        const uint32_t *row = labels + yard_cell_index(0, y);
        if (is_narrow)
            store_narrow((uint16_t *)flow_tile->cells + y * YARD_TILE, row);
        else if (format == YARD_FIELD_COST)
            memcpy(flow_tile->cells + y * YARD_TILE, row, YARD_TILE * sizeof *row);
        else
            kernels->point((uint8_t *)flow_tile->cells + y * YARD_TILE, row);
    }
    return yard_interned_publish(interner, flow_tile);
}

size_t yard_flow_tiles_derive(yard_interner *interner, const yard_kernels *kernels,
                              const yard_tile_potentials *tiles, size_t count,
                              yard_field_format format, yard_placed_tile *placed)
{
    if (count == 0)
        return 0;
    enum { TYPICAL_TABLE_BYTES = 16 * 16 * sizeof(uint32_t) };
    for (size_t i = 0; i < count; i++)
        yard_prefetch(tiles[i].leaf->walks, TYPICAL_TABLE_BYTES);
    exit_list exits[YARD_FLOW_TILE_BATCH];
    yard_hash keys[YARD_FLOW_TILE_BATCH];
    for (size_t i = 0; i < count; i++) {
        placed[i].base = find_exits(kernels, tiles[i], &exits[i]);
        keys[i] = key_of(tiles[i], &exits[i], format);
    }
    const void *found[YARD_FLOW_TILE_BATCH];
    yard_interned_find_all(interner, keys, count, found);
    size_t made = 0;
    for (size_t i = 0; i < count; i++) {
        made += !found[i];
        placed[i].flow_tile =
            found[i] ? found[i]
                     : make_flow_tile(interner, kernels, tiles[i], &exits[i], format, keys[i]);
        if (found[i])
            yard_prefetch(found[i],
                          sizeof(yard_flow_tile) +
                              YARD_TILE_CELLS * (format == YARD_FIELD_COST ? sizeof(uint16_t) : 1));
    }
    return made;
}

/* A tile's top row and left column, as the field has them. */
typedef struct {
    uint8_t top[YARD_TILE * sizeof(float)], left[YARD_TILE * sizeof(float)];
} rim;

/* A far label stays at least YARD_LABEL_FAR, whatever the base. */
static inline void lower_to_edge(uint32_t *labels, int count, yard_placed_tile placed,
                                 yard_side side, int first)
{
    for (int i = 0; placed.flow_tile && i < count; i++)
        labels[i] = yard_lesser(labels[i], placed.flow_tile->edges[side][first + i] + placed.base);
}

static inline void write_costs(uint8_t *restrict out, const uint32_t *labels, size_t count,
                               uint32_t base)
{
    for (size_t i = 0; i < count; i++)
        yard_store_cost(out + i * sizeof(float),
                        yard_cost_of_label(labels[i] + base, YARD_STRAIGHT_UNITS));
}

/* The minimum over the tiles that share each cell: the one above, the one to the left, and at
 * the corner the one between those. */
static void find_rim(rim *found, const yard_kernels *kernels, const yard_placed_tile *own,
                     const yard_placed_tile *above, yard_field_format format)
{
    uint32_t top[YARD_TILE];
    uint32_t left[YARD_TILE];
    for (int i = 0; i < YARD_TILE; i++)
        top[i] = left[i] = YARD_LABEL_FAR;
    lower_to_edge(top, YARD_TILE, *own, YARD_TOP, 0);
    lower_to_edge(top, YARD_TILE, *above, YARD_BOTTOM, 0);
    lower_to_edge(left, YARD_TILE, *own, YARD_LEFT, 0);
    lower_to_edge(left, YARD_TILE, own[-1], YARD_RIGHT, 0);
    lower_to_edge(left, 1, above[-1], YARD_RIGHT, YARD_TILE);
    top[0] = left[0] = yard_lesser(top[0], left[0]);
    if (format == YARD_FIELD_COST) {
        write_costs(found->top, top, YARD_TILE, 0);
        write_costs(found->left, left, YARD_TILE, 0);
    } else {
        kernels->point(found->top, top);
        kernels->point(found->left, left);
    }
}

/* Writes one whole row of a tile. */
static inline void write_row(const yard_kernels *kernels, yard_placed_tile own, const rim *edge,
                             int y, yard_field_format format, uint8_t *out)
{
    size_t size = yard_field_cell_bytes(format);
    if (y == 0) {
        memcpy(out, edge->top, YARD_TILE * size);
        return;
    }
    if (format == YARD_FIELD_COST && own.flow_tile->is_narrow)
        kernels->price(out, (const uint16_t *)own.flow_tile->cells + y * YARD_TILE,
                       own.base >> YARD_LABEL_SHIFT);
    else if (format == YARD_FIELD_COST)
        write_costs(out, own.flow_tile->cells + y * YARD_TILE, YARD_TILE, own.base);
    else
        memcpy(out, (const uint8_t *)own.flow_tile->cells + y * YARD_TILE, YARD_TILE);
    memcpy(out, edge->left + (size_t)y * size, size);
}

/* Whole rows of the region are written in order, which is kinder to the cache than tile by tile. A
 * constant format lets the compiler use copies of a fixed size. */
static inline __attribute__((always_inline)) void
write_rows(const yard_kernels *kernels, const yard_placed_tile *own, const rim *rims,
           yard_block run, yard_field_format format, yard_rect region, uint8_t *cells)
{
    const yard_rect shown = yard_rect_overlap(region, yard_block_cells(run));
    const size_t size = yard_field_cell_bytes(format);
    const bool is_cut = shown.width < run.width * YARD_TILE;
    for (int32_t y = shown.y; y < shown.y + shown.height; y++) {
        uint8_t *out = cells + yard_rect_index(region, (yard_cell){shown.x, y}) * size;
        uint8_t line[YARD_FLOW_TILE_BATCH * sizeof rims->top];
        for (int i = 0; i < run.width; i++)
            write_row(kernels, own[i], &rims[i], y % YARD_TILE, format,
                      (is_cut ? line : out) + (size_t)i * YARD_TILE * size);
        if (is_cut)
            memcpy(out, line + (size_t)(shown.x - run.x * YARD_TILE) * size,
                   (size_t)shown.width * size);
    }
}

void yard_flow_tiles_write(const yard_kernels *kernels, const yard_placed_tile *own,
                           const yard_placed_tile *above, yard_block run, yard_field_format format,
                           yard_rect region, uint8_t *cells)
{
    if (yard_rect_empty(yard_rect_overlap(region, yard_block_cells(run))))
        return;
    rim rims[YARD_FLOW_TILE_BATCH];
    for (int i = 0; i < run.width; i++)
        find_rim(&rims[i], kernels, own + 1 + i, above + 1 + i, format);
    if (format == YARD_FIELD_COST)
        write_rows(kernels, own + 1, rims, run, YARD_FIELD_COST, region, cells);
    else
        write_rows(kernels, own + 1, rims, run, YARD_FIELD_DIRECTION, region, cells);
}
