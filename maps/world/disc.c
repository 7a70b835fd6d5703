/* A disc is drawn along the lines that its grid shifts, since only those cross it in one piece. */
#include "maps/world/disc.h"

#include <math.h>

typedef struct {
    int32_t first, last;
} span;

/* Leaves room to be grown or shrunk. */
static const span nothing = {INT32_MAX - 2, INT32_MIN + 2};

static int32_t integer_root(int64_t square)
{
    int64_t root = (int64_t)sqrt((double)square);
    while (root * root > square)
        root--;
    while ((root + 1) * (root + 1) <= square)
        root++;
    return (int32_t)root;
}

yard_disc yard_disc_within(yard_grid grid, yard_cell centre, double radius, int32_t size)
{
    if (yard_grid_is_hex(grid)) {
        int64_t steps = (int64_t)radius + size - 1;
        return (yard_disc){grid, yard_rect_of(centre), steps * steps, .size = size};
    }
    return (yard_disc){grid,
                       {centre.x - size + 1, centre.y - size + 1, size, size},
                       (int64_t)(radius * radius),
                       .size = size};
}

yard_disc yard_disc_about(yard_grid grid, yard_point centre, double radius)
{
    return (yard_disc){grid, yard_rect_of(yard_plane_cell(grid, centre)), .is_in_plane = true,
                       .centre = centre, .radius = radius};
}

yard_rect yard_disc_box(const yard_disc *disc)
{
    if (disc->is_in_plane)
        return yard_rect_grown(disc->core, (int32_t)(disc->radius / YARD_HEX_LINE_SPACING) + 2);
    return yard_rect_grown(disc->core, disc->gap < 0 ? 0 : integer_root(disc->gap));
}

/* Makes the grid's shifted lines rows, or turns them back. */
static yard_rect as_rows(yard_grid grid, yard_rect rect)
{
    return yard_grid_shifts_columns(grid) ? (yard_rect){rect.y, rect.x, rect.height, rect.width}
                                          : rect;
}

static span span_in_plane(const yard_disc *disc, int32_t line)
{
    yard_rect first = as_rows(disc->grid, (yard_rect){0, line, 1, 1});
    yard_point apart = yard_plane_as_rows(
        disc->grid, yard_point_minus(disc->centre,
                                     yard_plane_centre(disc->grid, (yard_cell){first.x, first.y})));
    if (fabs(apart.y) > disc->radius)
        return nothing;
    double across = sqrt(disc->radius * disc->radius - apart.y * apart.y);
    span found = {(int32_t)ceil(apart.x - across), (int32_t)floor(apart.x + across)};
    return found.first <= found.last ? found : nothing;
}

/* On squares, how far the line reaches beyond the core. On hexes, its half cells from the middle.
 */
static int32_t reach_of_widths(const yard_disc *disc, yard_rect core, int32_t line)
{
    bool is_hex = yard_grid_is_hex(disc->grid);
    int32_t rings = is_hex ? disc->size - 1 : 0;
    int32_t steps = integer_root(disc->gap) - rings;
    int32_t reach = INT32_MIN;
    for (int32_t i = 0; i < disc->size + rings; i++) {
        int64_t down = llabs((int64_t)line - (core.y - rings + i));
        if (down <= steps)
            reach = yard_max(reach, is_hex ? disc->widths[i] - 1 + 2 * steps - (int32_t)down
                                           : integer_root(disc->gap - down * down) -
                                                 (disc->size - disc->widths[i]) / 2);
    }
    return reach;
}

static span span_on(const yard_disc *disc, int32_t line)
{
    if (disc->is_in_plane)
        return span_in_plane(disc, line);
    yard_rect core = as_rows(disc->grid, disc->core);
    int64_t down = yard_interval_gap(line, core.y, core.y + core.height - 1);
    if (down * down > disc->gap)
        return nothing;
    if (!yard_grid_is_hex(disc->grid)) {
        int32_t across = disc->widths ? reach_of_widths(disc, core, line)
                                      : integer_root(disc->gap - down * down);
        return (span){core.x - across, core.x + core.width - 1 + across};
    }
    int32_t halves = disc->widths ? reach_of_widths(disc, core, line)
                                  : 2 * integer_root(disc->gap) - (int32_t)down;
    int32_t middle =
        yard_half_cells(disc->grid, core.x, core.y) - yard_half_cells(disc->grid, 0, line);
    return (span){(middle - halves) >> 1, (middle + halves) >> 1};
}

bool yard_disc_line_holds(const yard_disc *disc, yard_cell cell)
{
    yard_rect at = as_rows(disc->grid, yard_rect_of(cell));
    span own = span_on(disc, at.y);
    return at.x >= own.first && at.x <= own.last;
}

/* The part of a line's span that is not on the rim. */
static span hole_in(const yard_disc *disc, int32_t line, span own)
{
    span above = span_on(disc, line - 1);
    span below = span_on(disc, line + 1);
    return (span){yard_max(own.first, yard_max(above.first, below.first)) + 1,
                  yard_min(own.last, yard_min(above.last, below.last)) - 1};
}

bool yard_disc_draw(const yard_disc *disc, yard_disc_part part, yard_rect clip, yard_brush brush,
                    void *context)
{
    yard_rect box = as_rows(disc->grid, yard_rect_overlap(yard_disc_box(disc), clip));
    for (int32_t line = box.y; box.width > 0 && line < box.y + box.height; line++) {
        span pieces[2] = {span_on(disc, line), nothing};
        span hole = part == YARD_INNER_RIM ? hole_in(disc, line, pieces[0]) : nothing;
        if (hole.first <= hole.last) {
            pieces[1] = (span){hole.last + 1, pieces[0].last};
            pieces[0].last = hole.first - 1;
        }
        for (int i = 0; i < 2; i++) {
            int32_t first = yard_max(pieces[i].first, box.x);
            int32_t last = yard_min(pieces[i].last, box.x + box.width - 1);
            if (first <= last &&
                !brush(context, as_rows(disc->grid, (yard_rect){first, line, last - first + 1, 1})))
                return false;
        }
    }
    return true;
}
