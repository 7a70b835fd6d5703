#include "maps/search/jps/shape.h"

#include <endian.h>

#include "maps/base/bits.h"

/* The tile and one cell all round, with rows padded to whole words. */
enum { WINDOW_ROWS = YARD_TILE + 2, WINDOW_STRIDE = 40 };

typedef struct {
    uint8_t moves[WINDOW_ROWS][WINDOW_STRIDE];
    uint32_t ramp_ends[YARD_TILE];
} window;

/* For each direction and row of a window, a bit for each cell that has the move. */
typedef struct {
    uint64_t rows[YARD_DIRECTIONS][WINDOW_ROWS];
} boards;

/* `ramps` are those of the tile that is so far to the left and above. */
static void add_ramp_ends(window *near, const yard_tile_ramps *ramps, int left, int up)
{
    for (const yard_ramp_step *step = ramps->steps; step < ramps->steps + ramps->count; step++) {
        const yard_cell at = yard_cell_at_index((yard_cell){-left, -up}, step->cell_index);
        if (step->is_allowed && yard_rect_holds(yard_tile_cells((yard_cell){0, 0}), at))
            near->ramp_ends[at.y] |= 1U << at.x;
    }
}

static void read_window(window *near, const yard_nav_grid *nav, yard_cell tile)
{
    memset(near, 0, sizeof *near);
    for (int up = 0; up <= (tile.y > 0); up++) {
        for (int left = 0; left <= (tile.x > 0); left++) {
            const yard_nav_tile *nav_tile =
                yard_nav_tile_at(nav, (yard_cell){tile.x - left, tile.y - up});
            if (nav_tile->ramps)
                add_ramp_ends(near, nav_tile->ramps, left, up);
            for (int y = up ? YARD_TILE - 1 : 0; y < YARD_SPAN; y++) {
                uint8_t *restrict row = near->moves[1 + y - up * YARD_TILE];
                const uint8_t *restrict moves = &nav_tile->moves[yard_cell_index(0, y)];
                for (int x = 0; !left && x < YARD_SPAN; x++)
                    row[1 + x] |= moves[x];
                for (int x = 0; left && x < 2; x++)
                    row[x] |= moves[YARD_TILE - 1 + x];
            }
        }
    }
}

static void split_by_direction(boards *open, const window *near)
{
    memset(open, 0, sizeof *open);
    for (int y = 0; y < WINDOW_ROWS; y++) {
        for (int x = 0; x < WINDOW_STRIDE; x += 8) {
            uint64_t eight;
            memcpy(&eight, &near->moves[y][x], sizeof eight);
            /* The product gathers the low bit of each byte in its top one. */
            for (int direction = 0; direction < YARD_DIRECTIONS; direction++)
                open->rows[direction][y] |=
                    (le64toh(eight) >> direction & UINT64_C(0x0101010101010101)) *
                        UINT64_C(0x0102040810204080) >>
                    56 << x;
        }
    }
}

/* Of the cells that lie at `offset` from those of one of the tile's rows. */
static uint32_t row_with(const boards *open, unsigned direction, int y, yard_cell offset)
{
    return (uint32_t)(open->rows[direction][1 + y + offset.y] >> (1 + offset.x));
}

static uint32_t find_jump_points(const boards *open, unsigned direction, int y, uint32_t ramp_ends)
{
    const yard_cell here = {0, 0};
    uint32_t forced = ramp_ends;
    for (int side = -1; side <= 1; side += 2) {
        uint32_t aside = row_with(open, yard_turned(direction, 2 * side), y, here);
        if (yard_is_diagonal(direction)) {
            forced |= yard_forces_across(aside,
                                         row_with(open, yard_turned(direction, 3 * side), y, here));
            continue;
        }
        uint32_t cut =
            row_with(open, yard_turned(direction, side), y, yard_step(yard_opposite(direction)));
        forced |=
            yard_forces_aside(aside, cut) |
            yard_forces_diagonal(row_with(open, yard_turned(direction, side), y, here), aside, cut);
    }
    return forced & row_with(open, yard_opposite(direction), y, here);
}

static void fill_direction(yard_jump_shape *shape, const boards *open, unsigned direction)
{
    uint32_t points[YARD_TILE];
    uint32_t walls[YARD_TILE];
    for (int y = 0; y < YARD_TILE; y++) {
        points[y] = find_jump_points(open, direction, y, shape->ramp_ends[y]);
        walls[y] = ~row_with(open, direction, y, (yard_cell){0, 0});
    }
    if (yard_is_diagonal(direction)) {
        memcpy(shape->diagonal_walls[direction / 2], walls, sizeof walls);
        memcpy(shape->diagonal_points[direction / 2], points, sizeof points);
        for (int y = 0; y < YARD_TILE; y++)
            shape->has_diagonal_points |= points[y] != 0;
        return;
    }
    if (yard_step(direction).y) {
        yard_bits_transpose(points);
        yard_bits_transpose(walls);
    }
    bool is_backwards = direction >= YARD_WEST;
    for (int line = 0; line < YARD_TILE; line++) {
        shape->lines[direction / 2][line].walls =
            is_backwards ? yard_bits_reversed(walls[line]) : walls[line];
        shape->lines[direction / 2][line].jump_points =
            is_backwards ? yard_bits_reversed(points[line]) : points[line];
    }
}

const yard_jump_shape *yard_jump_shape_derive(yard_interner *interner, const yard_nav_grid *nav,
                                              yard_cell tile)
{
    window near;
    read_window(&near, nav, tile);
    yard_hash key = yard_interned_key(YARD_INTERNED_JUMP_SHAPE, yard_hash_of(&near, sizeof near));
    const yard_jump_shape *known = yard_interned_find(interner, key);
    if (known)
        return known;
    yard_jump_shape *shape = yard_interned_allocate(key, sizeof *shape);
    if (!shape)
        return NULL;
    for (int y = 0; y < YARD_TILE; y++)
        memcpy(shape->moves[y], &near.moves[1 + y][1], YARD_TILE);
    memcpy(shape->ramp_ends, near.ramp_ends, sizeof near.ramp_ends);
    shape->has_diagonal_points = false;
    boards open;
    split_by_direction(&open, &near);
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++)
        fill_direction(shape, &open, direction);
    return yard_interned_publish(interner, shape);
}
