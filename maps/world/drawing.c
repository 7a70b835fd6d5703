#include "maps/world/drawing.h"

#include "maps/world/shape.h"

enum { NS_PER_RECT = 40 }; /* and one for each cell */

typedef struct {
    yard_rect bounds;
    yard_pace *pace;
    yard_pen pen;
    void *context;
    uint32_t axis;
} drawing;

static bool draw_rect(void *context, yard_rect cells)
{
    const drawing *self = context;
    cells.x -= self->bounds.x;
    cells.y -= self->bounds.y;
    for (int32_t end = cells.y + cells.height; cells.y < end; cells.y += cells.height) {
        cells.height = yard_min(end - cells.y, YARD_TILE - cells.y % YARD_TILE);
        if (!self->pen(self->context, cells, self->axis) ||
            !yard_pace_add(self->pace, NS_PER_RECT + yard_rect_area(cells)))
            return false;
    }
    return true;
}

/* An edge is drawn at whichever of its cells comes first in reading order. */
static bool draw_edges(drawing *self, const yard_shape *pairs)
{
    for (const yard_absolute_cell *pair = pairs->points; pair < pairs->points + pairs->point_count;
         pair += 2) {
        if (!yard_bounds_hold(self->bounds, pair[0]) || !yard_bounds_hold(self->bounds, pair[1]))
            continue;
        int first = yard_cell_compare(yard_coordinates(pair[0]), yard_coordinates(pair[1])) > 0;
        self->axis = yard_direction_of(
            (yard_cell){pair[!first].x - pair[first].x, pair[!first].y - pair[first].y});
        if (!draw_rect(self, yard_rect_of(yard_coordinates(pair[first]))))
            return false;
    }
    return true;
}

bool yard_change_draw(const yard_change *change, const yard_layers *layers, yard_pace *pace,
                      yard_pen pen, void *context)
{
    drawing self = {layers->bounds, pace, pen, context, 0};
    return change->action == YARD_PLACE && change->feature->traits.kind == YARD_FENCE
               ? draw_edges(&self, &change->shape)
               : yard_shape_draw(&change->shape, layers->grid, layers->bounds, draw_rect, &self);
}

bool yard_pen_enclose(void *box, yard_rect cells, uint32_t axis)
{
    (void)axis;
    *(yard_rect *)box = yard_rect_around(*(yard_rect *)box, cells);
    return true;
}
