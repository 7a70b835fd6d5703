#include "maps/fields/sheet.h"

#include "maps/fields/values.h"

/* The portals that ways leave the tile by. Any other is as well reached through one of these. */
typedef struct {
    uint32_t count;
    struct {
        uint32_t portal, toll; /* as a mark, from the base */
    } items[YARD_MAX_PORTALS];
} exit_list;

static uint32_t lesser(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

/* Returns the base. */
static uint32_t find_exits(const yard_kernels *kernels, yard_slope slope, exit_list *exits)
{
    uint32_t count = yard_leaf_portal_count(slope.leaf);
    uint32_t base = slope.near_marks ? 0 : YARD_FAR;
    uint32_t led[YARD_MAX_PORTALS + YARD_LANES];
    kernels->find_led(led, slope.distances, slope.leaf->cluster.distances, count);
    exits->count = 0;
    for (uint32_t portal = 0; portal < count; portal++) {
        uint32_t distance = slope.distances[portal];
        if (led[portal] || distance == YARD_FAR ||
            (slope.near_marks &&
             yard_mark_distance(slope.near_marks[slope.leaf->portal_spots[portal]]) <= distance))
            continue;
        exits->items[exits->count].portal = portal;
        exits->items[exits->count++].toll = distance;
        base = lesser(base, distance);
    }
    for (uint32_t i = 0; i < exits->count; i++)
        exits->items[i].toll = (exits->items[i].toll - base) << YARD_MARK_SHIFT;
    return base == YARD_FAR ? 0 : base << YARD_MARK_SHIFT;
}

static void find_marks(const yard_kernels *kernels, yard_slope slope, const exit_list *exits,
                       uint32_t marks[YARD_PLANE])
{
    if (slope.near_marks)
        memcpy(marks, slope.near_marks, YARD_PLANE * sizeof *marks);
    else
        for (int spot = 0; spot < YARD_PLANE; spot++)
            marks[spot] = YARD_MARK_FAR;
    const yard_leaf *leaf = slope.leaf;
    for (uint32_t i = 0; i < exits->count; i++) {
        size_t plane = (size_t)exits->items[i].portal * YARD_PLANE;
        /* A portal does not say which way to go from its own cell; another one does. */
        uint32_t *own = &marks[leaf->portal_spots[exits->items[i].portal]];
        uint32_t kept = *own;
        if (leaf->narrow_marks)
            kernels->relax_narrow(marks, leaf->narrow_marks + plane, exits->items[i].toll,
                                  YARD_PLANE);
        else
            kernels->relax(marks, leaf->wide_marks + plane, exits->items[i].toll, YARD_PLANE);
        *own = kept;
    }
}

static void fill_sheet(yard_sheet *sheet, const yard_kernels *kernels, const uint32_t *marks,
                       yard_field_format format)
{
    for (yard_side side = 0; side < YARD_SIDES; side++)
        for (int position = 0; position < YARD_SPAN; position++)
            sheet->edges[side][position] = marks[yard_side_spot(side, position)];
    for (int y = 0; y < YARD_TILE; y++) {
        const uint32_t *row = marks + yard_spot(0, y);
        if (format == YARD_FIELD_COST)
            memcpy(sheet->cells + y * YARD_TILE, row, YARD_TILE * sizeof *row);
        else
            kernels->point((uint8_t *)sheet->cells + y * YARD_TILE, row);
    }
}

yard_placed_sheet yard_sheet_derive(yard_parts *parts, const yard_kernels *kernels,
                                    yard_slope slope, yard_field_format format, bool *was_made)
{
    exit_list exits;
    exits.items[0].portal = 0; /* so that the compiler sees the hashed array set */
    yard_placed_sheet placed = {.base = find_exits(kernels, slope, &exits)};
    yard_hash name = yard_hash_extend(yard_part_name(slope.leaf), exits.items,
                                      exits.count * sizeof *exits.items);
    if (slope.near_marks)
        name = yard_hash_extend(name, slope.near_marks, sizeof(yard_plane));
    yard_hash key =
        yard_part_key(format == YARD_FIELD_COST ? YARD_PART_COST_SHEET : YARD_PART_WAY_SHEET, name);
    placed.sheet = yard_part_find(parts, key);
    *was_made = !placed.sheet;
    if (placed.sheet)
        return placed;
    yard_sheet *sheet =
        yard_part_allocate(key, sizeof *sheet + YARD_TILE_CELLS * yard_field_cell_bytes(format));
    if (sheet) {
        uint32_t marks[YARD_PLANE];
        find_marks(kernels, slope, &exits, marks);
        fill_sheet(sheet, kernels, marks, format);
        placed.sheet = yard_part_publish(parts, sheet);
    }
    return placed;
}

/* A far mark stays at least YARD_MARK_FAR, whatever the base. */
static uint32_t edge_mark(yard_placed_sheet placed, yard_side side, int position)
{
    return placed.sheet ? placed.sheet->edges[side][position] + placed.base : YARD_MARK_FAR;
}

static void print_mark(uint8_t *cell, uint32_t mark, yard_field_format format)
{
    if (format == YARD_FIELD_COST)
        yard_store_cost(cell, yard_cost_of_mark(mark, YARD_STRAIGHT_UNITS));
    else
        *cell = yard_direction_of_mark(mark);
}

static void print_row(yard_placed_sheet own, int first, size_t count, yard_field_format format,
                      uint8_t *out)
{
    if (format == YARD_FIELD_COST)
        for (size_t i = 0; i < count; i++)
            yard_store_cost(out + i * sizeof(float),
                            yard_cost_of_mark(own.sheet->cells[(size_t)first + i] + own.base,
                                              YARD_STRAIGHT_UNITS));
    else if (count == YARD_TILE) /* the usual case, at a size that the compiler knows */
        memcpy(out, (const uint8_t *)own.sheet->cells + first, YARD_TILE);
    else
        memcpy(out, (const uint8_t *)own.sheet->cells + first, count);
}

void yard_sheet_print(const yard_placed_sheet around[4], yard_cell tile, yard_field_format format,
                      yard_rect region, uint8_t *cells)
{
    enum { OWN, LEFT, ABOVE, ABOVE_LEFT };
    yard_rect part =
        yard_rect_overlap(region, yard_block_cells((yard_block){tile.x, tile.y, 1, 1}));
    size_t size = yard_field_cell_bytes(format);
    size_t pitch = (size_t)region.width * size;
    uint8_t *out = cells + (size_t)(part.y - region.y) * pitch + (size_t)(part.x - region.x) * size;
    int left = part.x % YARD_TILE;
    int top = part.y % YARD_TILE;
    for (int y = top; y < top + part.height; y++, out += pitch) {
        print_row(around[OWN], y * YARD_TILE + left, (size_t)part.width, format, out);
        for (int x = left; y == 0 && x < left + part.width; x++)
            print_mark(out + (size_t)(x - left) * size,
                       lesser(edge_mark(around[OWN], YARD_TOP, x),
                              edge_mark(around[ABOVE], YARD_BOTTOM, x)),
                       format);
        if (left > 0)
            continue;
        uint32_t mark =
            lesser(edge_mark(around[OWN], YARD_LEFT, y), edge_mark(around[LEFT], YARD_RIGHT, y));
        if (y == 0)
            mark = lesser(mark, lesser(edge_mark(around[ABOVE], YARD_BOTTOM, 0),
                                       edge_mark(around[ABOVE_LEFT], YARD_BOTTOM, YARD_TILE)));
        print_mark(out, mark, format);
    }
}
