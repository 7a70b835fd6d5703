#include "maps/world/shape.h"

#include <stdlib.h>

#include "maps/world/cover.h"
#include "maps/world/winding.h"

enum { WORK_PER_ROW = 64 };

typedef struct {
    const yard_shape *shape;
    yard_rect clip;
    yard_brush brush;
    void *context;
} canvas;

/* A side of a line or polygon, from its upper end to its lower. */
typedef struct {
    yard_absolute_cell top, bottom;
    int32_t winding;
} segment;

static bool in_range(int32_t value)
{
    return value >= -YARD_MAX_COORDINATE && value <= YARD_MAX_COORDINATE;
}

static bool is_valid_outline(const yard_shape *shape)
{
    for (size_t i = 0; i < shape->point_count; i++)
        if (!yard_cover_reaches(shape->outline[i]))
            return false;
    return shape->kind >= YARD_SHAPE_CIRCLE && shape->point_count > 0 && shape->radius >= 0 &&
           shape->radius <= YARD_MAX_COORDINATE;
}

bool yard_shape_valid(const yard_shape *shape)
{
    if (shape->outline)
        return is_valid_outline(shape);
    yard_rect rect = shape->rect;
    if (shape->kind == YARD_SHAPE_RECT)
        return in_range(rect.x) && in_range(rect.y) && in_range(rect.width) &&
               in_range(rect.height) && rect.width >= 0 && rect.height >= 0;
    if (shape->kind == YARD_SHAPE_CIRCLE)
        return in_range(shape->centre.x) && in_range(shape->centre.y) && shape->radius >= 0 &&
               shape->radius <= YARD_MAX_COORDINATE;
    for (size_t i = 0; i < shape->point_count; i++)
        if (!in_range(shape->points[i].x) || !in_range(shape->points[i].y))
            return false;
    return shape->kind == YARD_SHAPE_CELLS || shape->point_count > 0;
}

static size_t segment_count(const yard_shape *shape)
{
    bool closed = shape->kind == YARD_SHAPE_POLYGON || shape->point_count == 1;
    return closed ? shape->point_count : shape->point_count - 1;
}

static segment segment_at(const yard_shape *shape, size_t index)
{
    yard_absolute_cell from = shape->points[index];
    yard_absolute_cell to = shape->points[index + 1 < shape->point_count ? index + 1 : 0];
    return from.y <= to.y ? (segment){from, to, 1} : (segment){to, from, -1};
}

/* The part of the clip that has the segment's rows. */
static yard_rect rows_of(segment side, yard_rect clip)
{
    return yard_rect_overlap(
        clip, (yard_rect){clip.x, side.top.y, clip.width, side.bottom.y - side.top.y + 1});
}

/* The column nearest to a segment, `half_rows` below its top. */
static int32_t column_at(segment side, int64_t half_rows)
{
    int64_t rows = side.bottom.y - side.top.y;
    if (rows <= 0)
        return side.top.x;
    half_rows = half_rows < 0 ? 0 : half_rows > 2 * rows ? 2 * rows : half_rows;
    int64_t scaled = (int64_t)(side.bottom.x - side.top.x) * half_rows + rows;
    int64_t rounded_down = scaled / (2 * rows) - (scaled % (2 * rows) < 0);
    return side.top.x + (int32_t)rounded_down;
}

static yard_rect bounding_box(const yard_shape *shape)
{
    if (shape->kind == YARD_SHAPE_RECT)
        return shape->rect;
    if (shape->kind == YARD_SHAPE_CIRCLE)
        return yard_rect_grown(yard_rect_of(yard_coordinates(shape->centre)),
                               (int32_t)shape->radius);
    yard_rect box = {0};
    for (size_t i = 0; i < shape->point_count; i++)
        box = yard_rect_around(box, yard_rect_of(yard_coordinates(shape->points[i])));
    return box;
}

uint64_t yard_shape_work(const yard_shape *shape, yard_grid grid, yard_rect clip)
{
    if (shape->outline)
        return yard_cover_work(shape, grid, clip);
    if (shape->kind == YARD_SHAPE_CELLS)
        return shape->point_count;
    uint64_t work = 0;
    if (shape->kind != YARD_SHAPE_LINE) {
        yard_rect box = yard_rect_overlap(bounding_box(shape), clip);
        work = yard_rect_area(box);
    }
    if (shape->kind == YARD_SHAPE_LINE || shape->kind == YARD_SHAPE_POLYGON) {
        for (size_t i = 0; i < segment_count(shape); i++) {
            segment side = segment_at(shape, i);
            work += (uint64_t)rows_of(side, clip).height * WORK_PER_ROW +
                    (uint64_t)yard_min(abs(side.bottom.x - side.top.x), clip.width);
        }
    }
    return work;
}

static bool draw_rect(const canvas *target, yard_rect rect)
{
    rect = yard_rect_overlap(rect, target->clip);
    return yard_rect_empty(rect) || target->brush(target->context, rect);
}

static bool draw_span(const void *target, int32_t y, int32_t one_end, int32_t other_end)
{
    return draw_rect(target,
                     (yard_rect){yard_min(one_end, other_end), y, abs(other_end - one_end) + 1, 1});
}

/* Each row ends in the column where the next begins, so the cells join edge to edge. */
static bool draw_segment(const canvas *target, segment side)
{
    if (side.top.y == side.bottom.y)
        return draw_span(target, side.top.y, side.top.x, side.bottom.x);
    yard_rect rows = rows_of(side, target->clip);
    for (int32_t y = rows.y; y < rows.y + rows.height; y++) {
        int64_t half_rows = 2 * (int64_t)(y - side.top.y);
        if (!draw_span(target, y, column_at(side, half_rows - 1), column_at(side, half_rows + 1)))
            return false;
    }
    return true;
}

/* The rows whose middles a side crosses; a corner counts for the side below it. */
static yard_run rows_crossed(const void *context, size_t index)
{
    const canvas *target = context;
    segment side = segment_at(target->shape, index);
    yard_rect rows = rows_of(side, target->clip);
    return (yard_run){rows.y, yard_min(rows.y + rows.height, side.bottom.y)};
}

static yard_crossing crossing_of(const void *context, size_t index, int32_t y)
{
    segment side = segment_at(((const canvas *)context)->shape, index);
    return (yard_crossing){{column_at(side, 2 * (int64_t)(y - side.top.y)), y}, side.winding};
}

static bool draw_inside(const canvas *target)
{
    yard_rect box = yard_rect_overlap(bounding_box(target->shape), target->clip);
    return yard_winding_fill(&(yard_winding){target,
                                             segment_count(target->shape),
                                             {box.y, box.y + box.height},
                                             rows_crossed,
                                             crossing_of,
                                             draw_span});
}

bool yard_shape_draw(const yard_shape *shape, yard_grid grid, yard_rect clip, yard_brush brush,
                     void *context)
{
    if (shape->outline)
        return yard_cover_draw(shape, grid, clip, brush, context);
    const canvas target = {shape, clip, brush, context};
    if (shape->kind == YARD_SHAPE_RECT)
        return draw_rect(&target, shape->rect);
    if (shape->kind == YARD_SHAPE_CIRCLE) {
        yard_disc disc = yard_disc_within(grid, yard_coordinates(shape->centre), shape->radius, 1);
        return yard_disc_draw(&disc, YARD_WHOLE_DISC, clip, brush, context);
    }
    bool is_list = shape->kind == YARD_SHAPE_CELLS;
    for (size_t i = 0; i < (is_list ? shape->point_count : segment_count(shape)); i++)
        if (!(is_list ? draw_rect(&target, yard_rect_of(yard_coordinates(shape->points[i])))
                      : draw_segment(&target, segment_at(shape, i))))
            return false;
    return shape->kind != YARD_SHAPE_POLYGON || draw_inside(&target);
}
