#include "maps/world/ground.h"

#include "maps/base/plane.h"
#include "maps/world/height_reader.h"

enum {
    LEDGE_REACH = 2, /* in cells */
    LEDGE_SLOPE = 2,
    LEDGE_NEARNESS = 4,
};

typedef struct {
    yard_absolute_cell cell;
    double height; /* NaN if there is none yet */
    double miss;
} candidate;

#define NO_CANDIDATE ((candidate){.height = NAN, .miss = INFINITY})

/* The first of any that tie stays, and so a cell with no ground is never taken. */
static void offer(candidate *best, yard_absolute_cell cell, double height, double miss)
{
    if (miss < best->miss)
        *best = (candidate){cell, height, miss};
}

/* Floor by floor, as they lie in the tree. */
static candidate find_ledge(yard_height_reader *reader, yard_point point, yard_absolute_cell over,
                            double height, double own_ground)
{
    const double farthest = 2.25; /* between centres; on squares it takes in a knight's move */
    const yard_layers *layers = reader->layers;
    const double cell_size = layers->frame.cell_size;
    const yard_point own_centre = yard_plane_centre(layers->grid, yard_coordinates(over));
    candidate best = NO_CANDIDATE;
    for (yard_absolute_cell cell = {0}; cell.floor < layers->floors.count; cell.floor++) {
        for (cell.y = over.y - LEDGE_REACH; cell.y <= over.y + LEDGE_REACH; cell.y++) {
            for (cell.x = over.x - LEDGE_REACH; cell.x <= over.x + LEDGE_REACH; cell.x++) {
                const double ground = yard_height_at(reader, cell);
                if (isnan(ground) ||
                    LEDGE_NEARNESS * fabs(height - ground) >= fabs(height - own_ground))
                    continue;
                const yard_point centre = yard_plane_centre(layers->grid, yard_coordinates(cell));
                const double away = yard_distance(centre, own_centre);
                if (away == 0 || away > farthest ||
                    fabs(ground - own_ground) <= LEDGE_SLOPE * away * cell_size)
                    continue;
                offer(&best, cell, ground,
                      yard_ground_miss(height, ground) + yard_distance(centre, point) * cell_size);
            }
        }
    }
    return best;
}

/* A position may be at its cell's height, or on the slope towards the next cell, as those in
 * replies are. The slope matters only where it could be taken for another floor. */
static double miss_of(yard_height_reader *reader, yard_absolute_point point, double height,
                      double ground)
{
    const double steepest = 1.5 * reader->layers->frame.cell_size;
    const double miss = yard_ground_miss(height, ground);
    if (reader->layers->floors.count == 1 || !(miss > 0 && fabs(height - ground) < steepest))
        return miss;
    return fmin(miss, yard_ground_miss(height, yard_height_between(reader, point, ground)));
}

static candidate find(yard_height_reader *reader, yard_point point, yard_absolute_cell over,
                      double height)
{
    const yard_layers *layers = reader->layers;
    candidate own = NO_CANDIDATE;
    for (over.floor = 0; over.floor < layers->floors.count; over.floor++) {
        const double ground = yard_height_at(reader, over);
        offer(&own, over, ground,
              miss_of(reader, yard_point_with_floor(point, over.floor), height, ground));
    }
    /* No ledge can take a position that is this near. */
    if (fabs(height - own.height) * (LEDGE_NEARNESS + 1) <
        LEDGE_NEARNESS * LEDGE_SLOPE * layers->frame.cell_size)
        return own;
    const candidate ledge = find_ledge(reader, point, over, height, own.height);
    return isnan(ledge.height) ? own : ledge;
}

bool yard_ground_find(const yard_snapshot *world, yard_point point, yard_absolute_cell over,
                      double height, yard_absolute_cell *ground)
{
    yard_height_reader reader;
    yard_height_reader_init(&reader, &world->layers);
    const candidate found = find(&reader, point, over, height);
    *ground = found.cell;
    return !isnan(found.height);
}

/* Looks in eight directions, twice as far each time. A height of NaN suits any ground. */
static void look_around(yard_height_reader *reader, yard_absolute_cell from, double height,
                        candidate *best)
{
    const yard_layers *layers = reader->layers;
    const int32_t side = yard_max(layers->bounds.width, layers->bounds.height);
    for (int32_t steps = 1; steps < side; steps *= 2) {
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
            const double away =
                steps * (yard_is_diagonal(direction) ? M_SQRT2 : 1) * layers->frame.cell_size;
            if (away >= best->miss)
                continue;
            const yard_cell moved = yard_cell_moved(yard_coordinates(from), direction, steps);
            const yard_absolute_cell cell = {moved.x, moved.y, from.floor};
            const double ground = yard_height_at(reader, cell);
            offer(best, cell, ground,
                  away + yard_ground_miss(isnan(height) ? ground : height, ground));
        }
    }
}

bool yard_ground_is_wall(const yard_snapshot *world, yard_absolute_cell cell)
{
    uint8_t terrain;
    yard_snapshot_read(world, yard_rect_of(yard_coordinates(cell)), cell.floor, &terrain);
    return terrain == 0;
}

static yard_point moved_into(yard_grid grid, yard_point point, yard_absolute_cell cell)
{
    const double inside = 0.45; /* of any cell, from its centre */
    const yard_point centre = yard_plane_centre(grid, yard_coordinates(cell));
    return yard_point_plus(centre, yard_unit(yard_point_minus(point, centre)), inside);
}

/* Terrain that was painted without heights comes first. */
static int32_t floor_without_ground(const yard_snapshot *world, yard_height_reader *reader,
                                    yard_absolute_cell over, double height)
{
    candidate best = NO_CANDIDATE;
    for (over.floor = 0; over.floor < world->layers.floors.count; over.floor++) {
        if (!yard_ground_is_wall(world, over))
            return over.floor;
        look_around(reader, over, height, &best);
    }
    return best.cell.floor;
}

yard_absolute_point yard_ground_place(const yard_snapshot *world, yard_point point, double height,
                                      bool may_move)
{
    const yard_layers *layers = &world->layers;
    const yard_cell under = yard_plane_cell(layers->grid, point);
    yard_absolute_cell over = {under.x, under.y, 0};
    yard_height_reader reader;
    yard_height_reader_init(&reader, layers);
    const candidate found = find(&reader, point, over, height);
    if (isnan(found.height))
        return yard_point_with_floor(point, yard_layers_hold(layers, over)
                                                ? floor_without_ground(world, &reader, over, height)
                                                : 0);
    over.floor = found.cell.floor;
    if (may_move && !yard_cell_equal(under, yard_coordinates(found.cell)) &&
        !isnan(yard_height_at(&reader, over)))
        point = moved_into(layers->grid, point, found.cell);
    return yard_point_with_floor(point, over.floor);
}

yard_absolute_point yard_ground_beside_wall(const yard_snapshot *world, yard_absolute_point point,
                                            size_t *ns)
{
    enum { NS_PER_CELL = 20, REACH = 12, HIGHEST_STEP = 4 /* both in cells */ };
    const yard_layers *layers = &world->layers;
    const yard_point at = yard_point_coordinates(point);
    const yard_cell under = yard_plane_cell(layers->grid, at);
    const yard_absolute_cell wall = {under.x, under.y, point.floor};
    if (!yard_layers_hold(layers, wall) || !yard_ground_is_wall(world, wall))
        return point;
    yard_height_reader reader;
    yard_height_reader_init(&reader, layers);
    const double height = yard_height_at(&reader, wall);
    candidate best = NO_CANDIDATE;
    for (yard_absolute_cell cell = {0}; !isnan(height) && cell.floor < layers->floors.count;
         cell.floor++) {
        for (cell.y = wall.y - REACH; cell.y <= wall.y + REACH; cell.y++) {
            for (cell.x = wall.x - REACH; cell.x <= wall.x + REACH; cell.x++) {
                const double ground = yard_height_at(&reader, cell);
                const double step = fabs(ground - height) / layers->frame.cell_size;
                *ns += NS_PER_CELL;
                if (!(step <= HIGHEST_STEP))
                    continue;
                const double miss =
                    step +
                    yard_distance(at, yard_plane_centre(layers->grid, yard_coordinates(cell)));
                if (miss < best.miss && !yard_ground_is_wall(world, cell))
                    best = (candidate){cell, ground, miss};
            }
        }
    }
    return isnan(best.height)
               ? point
               : yard_point_with_floor(moved_into(layers->grid, at, best.cell), best.cell.floor);
}

double yard_ground_height(const yard_snapshot *world, yard_absolute_point point, double hint)
{
    yard_height_reader reader;
    yard_height_reader_init(&reader, &world->layers);
    return yard_height_between(&reader, point, hint);
}

double yard_ground_height_near(const yard_snapshot *world, yard_absolute_point point)
{
    const yard_cell cell = yard_plane_cell(world->layers.grid, yard_point_coordinates(point));
    yard_height_reader reader;
    yard_height_reader_init(&reader, &world->layers);
    candidate best = NO_CANDIDATE;
    look_around(&reader, (yard_absolute_cell){cell.x, cell.y, point.floor}, NAN, &best);
    return isnan(best.height) ? 0 : best.height;
}

void yard_ground_read(const yard_snapshot *world, yard_absolute_cell first, int32_t count,
                      float *heights)
{
    yard_height_reader reader;
    yard_height_reader_init(&reader, &world->layers);
    for (int32_t i = 0; i < count; i++, first.x++)
        heights[i] = yard_height_at(&reader, first);
}
