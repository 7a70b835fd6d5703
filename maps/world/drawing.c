#include "maps/world/drawing.h"

#include "maps/world/shape.h"

enum { NS_PER_RECT = 40 }; /* and one for each cell */

typedef struct {
    const yard_layers *layers;
    yard_pace *pace;
    yard_pen pen;
    void *context;
    uint32_t axis;
    int32_t floor;
} drawing;

static bool draw_rect(void *context, yard_rect cells)
{
    const drawing *self = context;
    cells.x -= self->layers->bounds.x;
    cells.y -= self->layers->bounds.y;
    cells = yard_rect_raised(self->layers->floors, cells, self->floor);
    for (int32_t end = cells.y + cells.height; cells.y < end; cells.y += cells.height) {
        cells.height = yard_min(end - cells.y, YARD_TILE - cells.y % YARD_TILE);
        if (!self->pen(self->context, cells, self->axis) ||
            !yard_pace_add(self->pace, NS_PER_RECT + yard_rect_area(cells)))
            return false;
    }
    return true;
}

static bool draw_side(drawing *self, yard_absolute_cell from, yard_absolute_cell to, bool is_ramp)
{
    const unsigned direction = yard_direction_of((yard_cell){to.x - from.x, to.y - from.y});
    self->axis = is_ramp ? yard_ramp_axis(direction, to.floor) : direction;
    self->floor = from.floor;
    return draw_rect(self, yard_rect_of(yard_coordinates(from)));
}

/* A fence's edge is drawn at whichever of its cells comes first in reading order, and a ramp's at
 * both. */
static bool draw_edges(drawing *self, const yard_shape *pairs, bool is_ramp)
{
    for (const yard_absolute_cell *pair = pairs->points; pair < pairs->points + pairs->point_count;
         pair += 2) {
        if (!yard_layers_hold(self->layers, pair[0]) || !yard_layers_hold(self->layers, pair[1]))
            continue;
        int first = yard_cell_compare(yard_coordinates(pair[0]), yard_coordinates(pair[1])) > 0;
        if (!draw_side(self, pair[first], pair[!first], is_ramp) ||
            (is_ramp && !draw_side(self, pair[!first], pair[first], true)))
            return false;
    }
    return true;
}

static bool draw_on_own_floors(drawing *self, const yard_shape *list)
{
    for (size_t i = 0; i < list->point_count; i++) {
        const yard_absolute_cell cell = list->points[i];
        self->floor = cell.floor;
        if (yard_layers_hold(self->layers, cell) &&
            !draw_rect(self, yard_rect_of(yard_coordinates(cell))))
            return false;
    }
    return true;
}

bool yard_change_draw(const yard_change *change, const yard_layers *layers, yard_pace *pace,
                      yard_pen pen, void *context)
{
    drawing self = {layers, pace, pen, context, 0, change->floor};
    if (change->shape.has_own_floors)
        return draw_on_own_floors(&self, &change->shape);
    return change->action == YARD_PLACE && change->feature->traits.kind == YARD_FENCE
               ? draw_edges(&self, &change->shape, change->feature->traits.fence.is_ramp)
               : yard_shape_draw(&change->shape, layers->grid, layers->bounds, draw_rect, &self);
}

bool yard_pen_enclose(void *box, yard_rect cells, uint32_t axis)
{
    (void)axis;
    *(yard_rect *)box = yard_rect_around(*(yard_rect *)box, cells);
    return true;
}
