/* Here a cell's y is its line, and x its place along that. Costs are floats, whose loops the
 * compiler can vectorise for any processor, and in which a step that is not allowed costs infinity.
 * Only the costs of arriving are stored: the way back is found by comparing them again. */
#include "maps/query/path/style/band.h"

#include <stdlib.h>

#include "maps/nav/fixed_cost.h"

/* The headings that do not go back, in the order of a turn from -x through +y to +x. */
enum { DOWN_LINE, SLANT_DOWN, AHEAD, SLANT_UP, UP_LINE, HEADINGS };

enum {
    MAX_LINES = YARD_MAX_STRETCH_STEPS + 1,
    MAX_WIDTH = YARD_MAX_STRETCH_STEPS + 2 * YARD_MAX_BAND_REACH + 3, /* one spare at each end */
    NO_BEARING = YARD_DIRECTIONS,
    CELL_NS = 8,
};

typedef struct {
    int32_t first, end;
} span;

typedef struct {
    span cells;
    size_t place; /* in `arrivals`, where it has its cells' costs for each heading in turn */
} line;

struct yard_band {
    const yard_nav_grid *nav;
    const yard_stretch *stretch;
    yard_cell start, end;
    unsigned bearings[HEADINGS]; /* a slant that the grid lacks has NO_BEARING */
    float turns[HEADINGS][HEADINGS];
    span walked[MAX_LINES]; /* by the stretch */
    line lines[MAX_LINES];
    YARD_ARRAY(float) arrivals;
    yard_run_path way;
    /* Of the line in hand, from its first cell. */
    uint32_t moves[MAX_WIDTH]; /* a bit for each bearing */
    float halves[MAX_WIDTH];   /* of the cells' costs */
    float steps[MAX_WIDTH];    /* along the line, from the cell before */
    /* By heading and x. Those that lead to the next line include their cell's half of the step. */
    float departures[HEADINGS][MAX_WIDTH];
};

yard_band *yard_band_create(void)
{
    yard_band *band = malloc(sizeof *band);
    if (band) {
        memset(&band->arrivals, 0, sizeof band->arrivals);
        band->way = (yard_run_path){0};
    }
    return band;
}

void yard_band_destroy(yard_band *band)
{
    if (!band)
        return;
    free(band->arrivals.items);
    free(band->way.runs.items);
    free(band);
}

static inline float lesser(float a, float b)
{
    return a < b ? a : b;
}

static float turn_between(const yard_band *band, unsigned from, unsigned to)
{
    return (float)(yard_fixed_to_real(band->stretch->turn_cost) *
                   yard_compass_turns(yard_compass_of(band->nav), from, to));
}

static void choose_headings(yard_band *band)
{
    const yard_compass *compass = yard_compass_of(band->nav);
    band->bearings[SLANT_DOWN] = band->bearings[SLANT_UP] = NO_BEARING;
    for (int i = 0; i < compass->count; i++) {
        const yard_cell step = yard_band_step(band->stretch->axes, compass->bearings[i]);
        if (step.y >= 0)
            band->bearings[AHEAD + step.x * (2 - step.y)] = compass->bearings[i];
    }
    for (int from = 0; from < HEADINGS; from++)
        for (int to = 0; to < HEADINGS; to++)
            band->turns[from][to] = turn_between(band, band->bearings[from], band->bearings[to]);
}

yard_cell yard_stretch_offset(const yard_stretch *stretch, yard_band_axes axes)
{
    yard_cell offset = {0, 0};
    for (const yard_run *run = stretch->runs; run < stretch->runs + stretch->count; run++) {
        const yard_cell step = yard_band_step(axes, run->direction);
        offset = (yard_cell){offset.x + step.x * run->length, offset.y + step.y * run->length};
    }
    return offset;
}

static span widened(span cells, int32_t x)
{
    return (span){yard_min(cells.first, x), yard_max(cells.end, x + 1)};
}

/* Sets the ends and `walked`, with x counted so that the band begins at 1. Returns its width. */
static int32_t follow_stretch(yard_band *band)
{
    const yard_stretch *stretch = band->stretch;
    const int32_t last = yard_stretch_offset(stretch, stretch->axes).y;
    yard_cell at = {0, 0};
    span all = band->walked[0] = (span){0, 1};
    for (int32_t y = 1; y <= last; y++)
        band->walked[y] = (span){MAX_WIDTH, -MAX_WIDTH};
    for (size_t i = stretch->count; i-- > 0;) {
        const yard_cell step = yard_band_step(stretch->axes, stretch->runs[i].direction);
        for (int32_t left = stretch->runs[i].length; left > 0; left--) {
            at = (yard_cell){at.x + step.x, at.y + step.y};
            span *own = &band->walked[yard_max(0, yard_min(at.y, last))];
            *own = widened(*own, at.x);
        }
        all = widened(all, at.x);
    }
    const int32_t shift = 1 + stretch->reach - all.first;
    for (int32_t y = 0; y <= at.y; y++)
        band->walked[y] = (span){band->walked[y].first + shift, band->walked[y].end + shift};
    band->start = (yard_cell){shift, 0};
    band->end = (yard_cell){at.x + shift, at.y};
    return all.end + shift + stretch->reach + 1;
}

static yard_cell cell_at(const yard_band *band, int32_t x, int32_t y)
{
    const yard_grid layout = band->nav->layout;
    const yard_band_axes axes = band->stretch->axes;
    return yard_grid_moved(layout, yard_grid_moved(layout, band->stretch->from, axes.ahead, y),
                           axes.across, x - band->start.x);
}

/* A bit for each bearing. The cell is in the world. */
static uint32_t moves_from(const yard_nav_grid *nav, yard_cell cell)
{
    yard_cell_in_tile places[4];
    uint32_t moves = 0;
    for (int i = yard_tiles_with(cell, places); i-- > 0;)
        moves |= yard_nav_tile_at(nav, places[i].tile)->moves[places[i].cell_index];
    if (!yard_nav_is_hex(nav))
        return moves;
    const yard_compass *compass = yard_compass_of(nav);
    const int is_shifted = yard_hex_is_shifted(nav->layout, cell);
    uint32_t bearings = 0;
    for (int i = 0; i < compass->count; i++) {
        const unsigned bearing = compass->bearings[i];
        bearings |= (moves >> yard_hex_directions(nav->layout, bearing)[is_shifted] & 1) << bearing;
    }
    return bearings;
}

static bool can_step(const yard_band *band, int32_t x, int32_t y, int heading)
{
    const yard_cell cell = cell_at(band, x, y);
    return yard_rect_holds(yard_nav_cells(band->nav), cell) &&
           moves_from(band->nav, cell) >> band->bearings[heading] & 1;
}

/* The cells of a line that are in the band, less those at its ends that walls keep from `reached`,
 * on the line before. */
static span cells_of_line(const yard_band *band, int32_t y, span reached)
{
    const int32_t reach = band->stretch->reach;
    span near = band->walked[y];
    for (int32_t i = yard_max(0, y - reach / 2); i <= yard_min(band->end.y, y + reach / 2); i++)
        near = (span){yard_min(near.first, band->walked[i].first),
                      yard_max(near.end, band->walked[i].end)};
    near = (span){near.first - reach, near.end + reach};
    span cells = {yard_max(near.first, reached.first - 1), yard_min(near.end, reached.end + 1)};
    if (cells.first >= cells.end)
        return cells;
    while (cells.first > near.first && can_step(band, cells.first, y, DOWN_LINE))
        cells.first--;
    while (cells.end < near.end && can_step(band, cells.end - 1, y, UP_LINE))
        cells.end++;
    return cells;
}

/* A square off its tile's borders has all its moves in that tile, as do those that follow it. */
static void read_line(yard_band *band, int32_t y, span cells)
{
    const yard_nav_grid *nav = band->nav;
    const unsigned across = band->stretch->axes.across;
    const int32_t count = cells.end - cells.first;
    yard_cell cell = cell_at(band, cells.first, y);
    for (int32_t i = 0, taken; i < count;
         i += taken, cell = yard_grid_moved(nav->layout, cell, across, taken)) {
        const yard_cell inner = {cell.x & (YARD_TILE - 1), cell.y & (YARD_TILE - 1)};
        const bool is_inside = yard_rect_holds(yard_nav_cells(nav), cell);
        taken = 1;
        if (!is_inside || inner.x == 0 || inner.y == 0 || yard_nav_is_hex(nav)) {
            band->moves[i] = is_inside ? moves_from(nav, cell) : 0;
            band->halves[i] = is_inside ? 0.5F * (float)yard_nav_cost(nav, cell) : 0;
            continue;
        }
        const yard_nav_tile *tile = yard_nav_tile_at(nav, yard_tile_of(cell));
        const int32_t place = yard_step(across).x ? inner.x : inner.y;
        const int offset = yard_cell_index_offset(across);
        taken = yard_min(count - i, offset > 0 ? YARD_TILE - place : place);
        for (int32_t j = i, index = yard_cell_index_of(cell); j < i + taken; j++, index += offset) {
            band->moves[j] = tile->moves[index];
            band->halves[j] = 0.5F * (float)tile->cost[index];
        }
    }
}

static float length_of(const yard_band *band, int heading)
{
    return heading == AHEAD || yard_nav_is_hex(band->nav) ? 1 : (float)M_SQRT2;
}

/* A move can be made in reverse, so a cell's own moves tell how it can be entered. */
static uint32_t entry_bit(const yard_band *band, int heading)
{
    const unsigned bearing = band->bearings[heading];
    return bearing == NO_BEARING ? 0 : 1U << yard_opposite(bearing);
}

static void arrive_from_last_line(const yard_band *band, span cells, int heading,
                                  float *restrict arrivals)
{
    const float *departures = band->departures[heading] + cells.first - (heading - AHEAD);
    const float length = length_of(band, heading);
    const uint32_t bit = entry_bit(band, heading);
    for (int32_t i = 0; i < cells.end - cells.first; i++)
        arrivals[i] =
            departures[i] + length * band->halves[i] + (band->moves[i] & bit ? 0 : INFINITY);
}

/* The least cost of leaving each cell on a heading, after arriving on those from `first` to `last`,
 * plus `length` times half of the cell's cost. */
static inline void depart(const yard_band *band, const float *arrivals, int32_t count, int first,
                          int last, int heading, float length, float *restrict departures)
{
    for (int32_t i = 0; i < count; i++) {
        float least = arrivals[first * count + i] + band->turns[first][heading];
        for (int from = first + 1; from <= last; from++)
            least = lesser(least, arrivals[from * count + i] + band->turns[from][heading]);
        departures[i] = least + length * band->halves[i];
    }
}

/* Each way is a chain of sums that wait for one another, so the two share a loop. */
static void arrive_along_line(yard_band *band, int32_t count, float *restrict down,
                              float *restrict up)
{
    const uint32_t bit = entry_bit(band, UP_LINE);
    for (int32_t i = 1; i < count; i++)
        band->steps[i] =
            band->halves[i - 1] + band->halves[i] + (band->moves[i] & bit ? 0 : INFINITY);
    float going_up = up[0] = INFINITY;
    float going_down = down[count - 1] = INFINITY;
    for (int32_t i = 1, j = count - 1; i < count; i++, j--) {
        up[i] = going_up = lesser(going_up, band->departures[UP_LINE][i - 1]) + band->steps[i];
        down[j - 1] = going_down =
            lesser(going_down, band->departures[DOWN_LINE][j]) + band->steps[j];
    }
}

static float first_turn(const yard_band *band, int heading)
{
    return band->bearings[heading] == NO_BEARING
               ? INFINITY
               : turn_between(band, band->stretch->before, band->bearings[heading]);
}

static void clear_departures(yard_band *band, span cells)
{
    for (int heading = SLANT_DOWN; heading <= SLANT_UP; heading++)
        for (int32_t x = cells.first; x < cells.end; x++)
            band->departures[heading][x] = INFINITY;
}

/* Returns the cells from the first that is reached to the last. */
static span solve_line(yard_band *band, int32_t y)
{
    const span cells = band->lines[y].cells;
    const int32_t count = cells.end - cells.first;
    const int32_t start = band->start.x - cells.first;
    float *arrivals = band->arrivals.items + band->lines[y].place;
    read_line(band, y, cells);
    for (int heading = SLANT_DOWN; heading <= SLANT_UP; heading++) {
        arrive_from_last_line(band, cells, heading, &arrivals[(ptrdiff_t)heading * count]);
        if (y == 0)
            arrivals[heading * count + start] = first_turn(band, heading);
    }
    for (int heading = DOWN_LINE; heading <= UP_LINE; heading += UP_LINE) {
        depart(band, arrivals, count, SLANT_DOWN, SLANT_UP, heading, 0, band->departures[heading]);
        if (y == 0)
            band->departures[heading][start] = first_turn(band, heading);
    }
    arrive_along_line(band, count, arrivals, &arrivals[(ptrdiff_t)UP_LINE * count]);
    if (y > 0) {
        const span last = band->lines[y - 1].cells;
        clear_departures(band, (span){last.first, cells.first});
        clear_departures(band, (span){cells.end, last.end});
    }
    for (int heading = SLANT_DOWN; heading <= SLANT_UP; heading++)
        depart(band, arrivals, count, DOWN_LINE, UP_LINE, heading, length_of(band, heading),
               band->departures[heading] + cells.first);
    span reached = cells;
    while (reached.first < reached.end && isinf(band->departures[AHEAD][reached.first]))
        reached.first++;
    while (reached.first < reached.end && isinf(band->departures[AHEAD][reached.end - 1]))
        reached.end--;
    return reached;
}

/* The best heading on which to come to a cell that is left on a bearing. */
static int best_arrival(const yard_band *band, yard_cell at, const float turns[HEADINGS],
                        int barred)
{
    const line *own = &band->lines[at.y];
    const float *arrivals = band->arrivals.items + own->place + (at.x - own->cells.first);
    int best = AHEAD;
    float least = INFINITY;
    for (int heading = 0; heading < HEADINGS; heading++) {
        const float cost =
            arrivals[(ptrdiff_t)heading * (own->cells.end - own->cells.first)] + turns[heading];
        if (cost < least && heading != barred) {
            least = cost;
            best = heading;
        }
    }
    return best;
}

static void trace(yard_band *band)
{
    float last_turns[HEADINGS];
    for (int heading = 0; heading < HEADINGS; heading++)
        last_turns[heading] = turn_between(band, band->bearings[heading], band->stretch->after);
    const float *turns = last_turns;
    int barred = HEADINGS; /* turning right round, which rounding might make seem free */
    for (yard_cell at = band->end; !yard_cell_equal(at, band->start);) {
        const int heading = best_arrival(band, at, turns, barred);
        const bool is_along = heading == DOWN_LINE || heading == UP_LINE;
        yard_run_path_add(&band->way, band->bearings[heading], 1);
        at = (yard_cell){at.x - (heading > AHEAD) + (heading < AHEAD), at.y - !is_along};
        turns = band->turns[heading];
        barred = is_along ? UP_LINE - heading : HEADINGS;
    }
}

const yard_run_path *yard_band_search(yard_band *band, const yard_nav_grid *nav,
                                      const yard_stretch *stretch, yard_stop stop)
{
    band->nav = nav;
    band->stretch = stretch;
    choose_headings(band);
    clear_departures(band, (span){0, follow_stretch(band)});
    span reached = {band->start.x, band->start.x + 1};
    size_t place = 0;
    yard_run_path_clear(&band->way);
    for (int32_t y = 0; y <= band->end.y; y++) {
        const span cells = cells_of_line(band, y, reached);
        if (reached.first == reached.end || cells.first >= cells.end)
            return &band->way;
        const size_t count = (size_t)(cells.end - cells.first);
        band->lines[y] = (line){cells, place};
        place += HEADINGS * count;
        if (!yard_meter(stop, count * CELL_NS) || !YARD_RESERVE(band->arrivals, place))
            return NULL;
        reached = solve_line(band, y);
    }
    if (!isinf(band->departures[AHEAD][band->end.x]))
        trace(band);
    return band->way.out_of_memory ? NULL : &band->way;
}
