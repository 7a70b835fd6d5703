#include "maps/formats/tiled/cover.h"

#include <stdlib.h>

#include "maps/formats/tiled/fences.h"
#include "maps/world/snapshot.h"

/* In pixels. A polygon must reach this far into a cell, so one that ends on its edge does not. */
static const double polygon_margin = 0.01;

/* A line that is snapped to the grid runs between cells and through corners. Moved by this, at a
 * slope that no one draws, it runs through cells. */
static const yard_point line_nudge = {0.01, 0.0037};

typedef struct {
    yard_tiled *tiled;
    int32_t first, last; /* the columns in question */
    int32_t row;
    yard_point zero;   /* the centre of the row's column 0 */
    uint8_t *marks;    /* for each column from `first` */
    double *crossings; /* room for one a point */
} sweep;

/* A value with no fraction, as an integer from `min` to `max`. */
static int32_t clamp(double value, int32_t min, int32_t max)
{
    return (int32_t)fmax(min, fmin(max, value));
}

/* Narrows a part of a line, from 0 to 1, to where start + t * change is at most `limit`. */
static void clip(double start, double change, double limit, double *enter, double *leave)
{
    if (change > 0)
        *leave = fmin(*leave, (limit - start) / change);
    else if (change < 0)
        *enter = fmax(*enter, (limit - start) / change);
    else if (start > limit)
        *leave = -1;
}

/* `from` is measured from the cell's centre. */
static bool enters_cell(const yard_space *space, yard_point from, yard_point along, double margin)
{
    double slant = (space->height - space->side) / space->width;
    double enter = 0;
    double leave = 1;
    for (int x = -1; x <= 1; x += 2) {
        clip(x * from.x, x * along.x, space->width / 2 - margin, &enter, &leave);
        for (int y = -1; y <= 1; y += 2)
            clip(x * slant * from.x + y * from.y, x * slant * along.x + y * along.y,
                 space->height / 2 - margin, &enter, &leave);
    }
    return enter <= leave;
}

static void mark_segment(const sweep *at, yard_point from, yard_point to, double margin)
{
    const yard_space *space = &at->tiled->space;
    yard_point along = yard_point_minus(to, from);
    from = yard_point_minus(from, at->zero);
    double enter = 0;
    double leave = 1;
    clip(from.y, along.y, space->height / 2, &enter, &leave);
    clip(-from.y, -along.y, space->height / 2, &enter, &leave);
    if (enter > leave)
        return;
    double one_end = (from.x + enter * along.x) / space->width;
    double other_end = (from.x + leave * along.x) / space->width;
    int32_t last = clamp(ceil(fmax(one_end, other_end)), at->first, at->last);
    for (int32_t x = clamp(floor(fmin(one_end, other_end)), at->first, at->last); x <= last; x++) {
        at->tiled->work++;
        if (enters_cell(space, (yard_point){from.x - x * space->width, from.y}, along, margin))
            at->marks[x - at->first] = true;
    }
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void mark_centres_inside(const sweep *at)
{
    const yard_point *points = at->tiled->outline.items;
    size_t point_count = at->tiled->outline.count;
    size_t count = 0;
    for (size_t i = 0; i < point_count; i++) {
        yard_point a = points[i];
        yard_point b = points[(i + 1) % point_count];
        if ((a.y > at->zero.y) != (b.y > at->zero.y))
            at->crossings[count++] =
                (a.x + (at->zero.y - a.y) / (b.y - a.y) * (b.x - a.x) - at->zero.x) /
                at->tiled->space.width;
    }
    qsort(at->crossings, count, sizeof *at->crossings, compare_numbers);
    for (size_t i = 0; i + 1 < count; i += 2) {
        int32_t start = clamp(ceil(at->crossings[i]), at->first, at->last + 1);
        int32_t end = clamp(ceil(at->crossings[i + 1]), at->first, at->last + 1);
        memset(at->marks + (start - at->first), true, (size_t)(end - start));
    }
}

static bool cover_row(sweep *at, bool is_closed)
{
    yard_tiled *tiled = at->tiled;
    const yard_point *points = tiled->outline.items;
    size_t count = tiled->outline.count;
    size_t width = (size_t)(at->last - at->first) + 1;
    at->zero = yard_space_plane_centre(&tiled->space, (yard_cell){0, at->row});
    memset(at->marks, false, width);
    if (is_closed)
        mark_centres_inside(at);
    if (!is_closed || yard_legend_number(tiled->in->legend, YARD_KEY_COVER) != YARD_COVER_CENTRE)
        for (size_t i = 0; i < count; i++)
            mark_segment(at, points[i], points[i + 1 < count ? i + 1 : (is_closed ? 0 : i)],
                         is_closed ? polygon_margin : 0);
    for (int32_t x = at->first; x <= at->last; x++)
        if (at->marks[x - at->first] &&
            !YARD_PUSH(tiled->covered, yard_space_swap(&tiled->space, (yard_cell){x, at->row})))
            return YARD_REFUSE(tiled->in, 0, "out of memory");
    if (tiled->covered.count > (size_t)YARD_MAX_SIDE * YARD_MAX_SIDE)
        return YARD_REFUSE(tiled->in, 0, "a tile's shapes cover more cells than a world can have");
    return yard_tiled_spend(tiled, width + 2 * count);
}

bool yard_cover_outline(yard_tiled *tiled, bool is_closed)
{
    bool is_fence = false;
    if (!is_closed && tiled->takes_fences && !yard_fence_trace(tiled, &is_fence))
        return false;
    if (tiled->outline.count == 0 || is_fence)
        return true;
    yard_point min = {INFINITY, INFINITY};
    yard_point max = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < tiled->outline.count; i++) {
        yard_point *point = &tiled->outline.items[i];
        if (!is_closed)
            *point = yard_point_plus(*point, line_nudge, 1);
        min = (yard_point){fmin(min.x, point->x), fmin(min.y, point->y)};
        max = (yard_point){fmax(max.x, point->x), fmax(max.y, point->y)};
    }
    const yard_space *space = &tiled->space;
    yard_rect bounds = tiled->bounds;
    yard_cell start = yard_space_swap(space, (yard_cell){bounds.x, bounds.y});
    yard_cell end = yard_space_swap(
        space, (yard_cell){bounds.x + bounds.width - 1, bounds.y + bounds.height - 1});
    uint8_t marks[YARD_MAX_SIDE];
    sweep at = {.tiled = tiled,
                .first = clamp(floor(min.x / space->width) - 1, start.x, end.x),
                .last = clamp(floor(max.x / space->width), start.x, end.x),
                .row = clamp(floor(min.y / space->row_pitch) - 1, start.y, end.y),
                .marks = marks,
                .crossings = calloc(tiled->outline.count, sizeof(double))};
    int32_t last_row = clamp(floor(max.y / space->row_pitch), start.y, end.y);
    bool ok = yard_got_memory(tiled->in, at.crossings);
    for (; ok && at.row <= last_row; at.row++)
        ok = cover_row(&at, is_closed);
    free(at.crossings);
    return ok;
}

void yard_cover_paint(yard_tiled *tiled, uint8_t terrain)
{
    for (size_t i = 0; i < tiled->covered.count; i++) {
        size_t index = yard_rect_index(tiled->bounds, tiled->covered.items[i]);
        tiled->in->map->terrain[index] = terrain;
        if (tiled->painted)
            tiled->painted[index] |= YARD_PAINTED_SHAPE;
    }
    tiled->covered.count = 0;
}
