#include "maps/world/ground_cover.h"

#include <stdlib.h>

#include "maps/world/ground.h"
#include "maps/world/height_reader.h"
#include "maps/world/shape.h"

#define SEED_TOLERANCE 0.25 /* in cells */
enum {
    HIGHEST_STEP = 4 /* in cells */,
    WORK_PER_HEIGHT = 32,
    NS_PER_HEIGHT = 30,
    NS_PER_RECT = 40
};

/* Of a cell as seen from above. */
enum { OUTSIDE, MEASURED, OPEN, HAS_WALL /* or a gap, and no other cover */, COVERED };

typedef struct {
    const yard_snapshot *world;
    const yard_layers *layers;
    yard_height_range range;
    yard_pace *pace;
    yard_height_reader *readers; /* one for each floor, so that each stays near its last tile */
    uint64_t cell_count;         /* with any that are drawn twice */
    yard_rect box;
    uint8_t *states; /* of the box's cells */
    double least_miss;
    YARD_ARRAY(yard_absolute_cell) cells;
    YARD_ARRAY(float) heights; /* of those */
} covering;

typedef struct {
    yard_absolute_cell cell;
    float height; /* NaN if none was found */
} ground;

static float height_of(covering *self, yard_absolute_cell cell)
{
    yard_pace_add(self->pace, NS_PER_HEIGHT);
    return yard_height_at(&self->readers[cell.floor], cell);
}

static uint8_t *state_of(const covering *self, yard_cell cell)
{
    return &self->states[yard_rect_index(self->box, cell)];
}

static bool cover(covering *self, ground found, bool is_wall)
{
    uint8_t *state = state_of(self, yard_coordinates(found.cell));
    *state = is_wall && *state != COVERED ? HAS_WALL : COVERED;
    return YARD_PUSH(self->cells, found.cell) && YARD_PUSH(self->heights, found.height);
}

/* NaN for no ground. */
static double miss_of(const covering *self, double height)
{
    return yard_ground_miss(fmax(self->range.low, fmin(height, self->range.high)), height);
}

static bool count_cells(void *context, yard_rect cells)
{
    covering *self = context;
    self->cell_count += yard_rect_area(cells);
    self->box = yard_rect_around(self->box, cells);
    return yard_pace_add(self->pace, NS_PER_RECT);
}

/* Finds the least miss when it first meets a cell, and covers seeds when it meets it again. */
static bool visit_cell(covering *self, yard_cell cell, bool is_seeding)
{
    uint8_t *state = state_of(self, cell);
    if (*state != (is_seeding ? MEASURED : OUTSIDE))
        return true;
    *state = is_seeding ? OPEN : MEASURED;
    const double tolerance = SEED_TOLERANCE * self->layers->frame.cell_size;
    for (yard_absolute_cell at = {cell.x, cell.y, 0}; at.floor < self->layers->floors.count;
         at.floor++) {
        const float height = height_of(self, at);
        const double miss = miss_of(self, height);
        self->least_miss = fmin(self->least_miss, miss);
        if (is_seeding && miss <= self->least_miss + tolerance &&
            !cover(self, (ground){at, height}, yard_ground_is_wall(self->world, at)))
            return false;
    }
    return !self->pace->is_stopped;
}

static bool visit_cells(covering *self, yard_rect cells, bool is_seeding)
{
    for (yard_cell cell = {0, cells.y}; cell.y < cells.y + cells.height; cell.y++)
        for (cell.x = cells.x; cell.x < cells.x + cells.width; cell.x++)
            if (!visit_cell(self, cell, is_seeding))
                return false;
    return true;
}

static bool measure(void *context, yard_rect cells)
{
    return visit_cells(context, cells, false);
}

static bool seed(void *context, yard_rect cells)
{
    return visit_cells(context, cells, true);
}

static ground nearest_ground(covering *self, yard_cell cell, double height, bool of_walls)
{
    ground best = {.height = NAN};
    for (yard_absolute_cell at = {cell.x, cell.y, 0}; at.floor < self->layers->floors.count;
         at.floor++) {
        const float own = height_of(self, at);
        if (!isnan(own) && !(fabs(own - height) >= fabs(best.height - height)) &&
            yard_ground_is_wall(self->world, at) == of_walls)
            best = (ground){at, own};
    }
    return best;
}

static bool follow_ground(covering *self, ground from, yard_cell next, bool of_walls)
{
    if (*state_of(self, next) > (of_walls ? OPEN : HAS_WALL))
        return true;
    const ground found = nearest_ground(self, next, from.height, of_walls);
    const double step = fabs((double)found.height - from.height);
    if (!(step <= HIGHEST_STEP * self->layers->frame.cell_size))
        return true;
    const ground rival = nearest_ground(self, yard_coordinates(from.cell), found.height, of_walls);
    return fabs((double)found.height - rival.height) < step || cover(self, found, of_walls);
}

static bool spread_to(covering *self, ground from, yard_cell next, bool follows)
{
    if (follows)
        return follow_ground(self, from, next, false) && follow_ground(self, from, next, true);
    const yard_absolute_cell gap = {next.x, next.y, from.cell.floor};
    return *state_of(self, next) != OPEN || !isnan(height_of(self, gap)) ||
           cover(self, (ground){gap, from.height}, true);
}

static bool spread(covering *self)
{
    for (size_t followed = 0, spanned = 0; spanned < self->cells.count;) {
        const bool follows = followed < self->cells.count;
        const size_t index = follows ? followed++ : spanned++;
        const ground from = {self->cells.items[index], self->heights.items[index]};
        const yard_cell cell = yard_coordinates(from.cell);
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
            const yard_cell next = yard_cell_moved(cell, direction, 1);
            if (yard_rect_holds(self->box, next) && *state_of(self, next) != OUTSIDE &&
                yard_grid_adjoins(self->layers->grid, cell, next) &&
                !spread_to(self, from, next, follows))
                return false;
        }
        if (!yard_pace_add(self->pace, NS_PER_RECT))
            return false;
    }
    return true;
}

static bool draw(covering *self, const yard_shape *shape, yard_brush brush)
{
    return yard_shape_draw(shape, self->layers->grid, self->layers->bounds, brush, self);
}

yard_status yard_ground_cover(const yard_snapshot *world, const yard_shape *shape,
                              yard_height_range heights, uint64_t *work, yard_pace *pace,
                              yard_shape *covered)
{
    const yard_layers *layers = &world->layers;
    const size_t floors = (size_t)layers->floors.count;
    covering self = {world, layers, heights, pace, .least_miss = INFINITY};
    *covered = (yard_shape){.kind = YARD_SHAPE_CELLS, .has_own_floors = true};
    *work += yard_shape_work(shape, layers->grid, layers->bounds);
    if (*work <= YARD_MAX_EDIT_WORK && !draw(&self, shape, count_cells))
        return yard_pace_status(pace, false);
    *work += yard_rect_area(self.box) + self.cell_count * floors * WORK_PER_HEIGHT;
    if (*work > YARD_MAX_EDIT_WORK)
        return YARD_ERR_TOO_LARGE;
    self.states = calloc(yard_rect_area(self.box) + 1, 1);
    self.readers = malloc(floors * sizeof *self.readers);
    for (size_t floor = 0; self.readers && floor < floors; floor++)
        yard_height_reader_init(&self.readers[floor], layers);
    const bool ok = self.states && self.readers && draw(&self, shape, measure) &&
                    draw(&self, shape, seed) && spread(&self);
    covered->points = self.cells.items;
    covered->point_count = self.cells.count;
    free(self.heights.items);
    free(self.readers);
    free(self.states);
    return yard_pace_status(pace, ok);
}
