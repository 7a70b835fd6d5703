#include "sdk/client/field.h"

#include <math.h>
#include <stdlib.h>

#include "maps/base/plane.h"
#include "sdk/client/json_read.h"

struct pathyard_field {
    yard_field_format format;
    yard_rect region;
    yard_grid grid;
    yard_frame frame;     /* takes the centre of a cell to that of a unit there */
    const uint8_t *cells; /* they follow the links */
    size_t link_count;
    pathyard_trip links[];
};

size_t yard_stored_size(const json_t *answer, yard_field_format format)
{
    yard_rect region = yard_region_in(answer);
    if (!yard_text_in(answer, "key")[0] || yard_rect_empty(region))
        return 0;
    return yard_rect_area(region) * yard_field_cell_bytes(format);
}

/* One that is outside every region, if the position is far off or not finite. */
static pathyard_cell cell_at(const pathyard_field *field, yard_point position)
{
    const double farthest = 0x1p29;
    yard_point point = yard_frame_to_plane(field->frame, position);
    if (!(fabs(point.x) < farthest && fabs(point.y) < farthest))
        return (pathyard_cell){INT32_MAX, INT32_MAX};
    yard_cell cell = yard_plane_cell(field->grid, point);
    return (pathyard_cell){cell.x, cell.y};
}

static pathyard_cell link_end(const pathyard_field *field, const json_t *answer, const json_t *pair)
{
    return json_object_get(answer, "cell_size") ? cell_at(field, yard_pair_in(pair))
                                                : yard_cell_in(pair);
}

pathyard_field *yard_stored_copy(const json_t *answer, yard_field_format format, yard_bytes cells)
{
    const json_t *links = json_object_get(answer, "links");
    size_t link_count = json_array_size(links);
    pathyard_field *field = malloc(sizeof *field + link_count * sizeof *field->links + cells.size);
    if (!field)
        return NULL;
    *field = (pathyard_field){format, yard_region_in(answer), yard_grid_in(answer),
                              yard_frame_in(answer), .link_count = link_count};
    for (size_t i = 0; i < link_count; i++) {
        const json_t *link = json_array_get(links, i);
        field->links[i] = (pathyard_trip){link_end(field, answer, json_object_get(link, "at")),
                                          link_end(field, answer, json_object_get(link, "to"))};
    }
    field->cells = memcpy(field->links + link_count, cells.at, cells.size);
    return field;
}

static pathyard_flow stay(pathyard_flow_kind kind, pathyard_cell cell)
{
    return (pathyard_flow){.kind = kind, .next = cell};
}

static pathyard_flow take_link(const pathyard_field *field, pathyard_cell cell)
{
    for (size_t i = 0; i < field->link_count; i++)
        if (field->links[i].from.x == cell.x && field->links[i].from.y == cell.y)
            return (pathyard_flow){.kind = PATHYARD_FLOW_LINK, .next = field->links[i].to};
    return stay(PATHYARD_FLOW_NO_WAY, cell);
}

static pathyard_flow follow_direction(const pathyard_field *field, pathyard_cell cell, uint8_t code)
{
    if (code == YARD_DIRECTION_TAKE_LINK)
        return take_link(field, cell);
    if (code >= YARD_DIRECTIONS)
        return stay(code == YARD_DIRECTION_AT_GOAL ? PATHYARD_FLOW_ARRIVED : PATHYARD_FLOW_NO_WAY,
                    cell);
    yard_cell step = yard_step(code);
    double scale = yard_is_diagonal(code) ? M_SQRT1_2 : 1;
    return (pathyard_flow){.kind = PATHYARD_FLOW_MOVE,
                           .next = {cell.x + step.x, cell.y + step.y},
                           .heading = {step.x * scale, step.y * scale}};
}

static pathyard_flow follow_heading(const pathyard_field *field, pathyard_cell cell, uint8_t code)
{
    if (code == YARD_HEADING_TAKE_LINK)
        return take_link(field, cell);
    if (code >= YARD_HEADINGS)
        return stay(code == YARD_HEADING_AT_GOAL ? PATHYARD_FLOW_ARRIVED : PATHYARD_FLOW_NO_WAY,
                    cell);
    /* Quarter turns are exact, so that a unit going along a wall does not drift into it. */
    double angle = code % (YARD_HEADINGS / 4) * (2 * M_PI / YARD_HEADINGS);
    pathyard_point heading = {cos(angle), sin(angle)};
    for (int quarters = code / (YARD_HEADINGS / 4); quarters > 0; quarters--)
        heading = (pathyard_point){-heading.y, heading.x};
    return (pathyard_flow){.kind = PATHYARD_FLOW_MOVE, .next = cell, .heading = heading};
}

static pathyard_flow read_cost(pathyard_cell cell, const uint8_t *bytes)
{
    float cost = yard_stored_cost(bytes);
    pathyard_flow flow = {.kind = PATHYARD_FLOW_NO_WAY, .next = cell, .cost = cost};
    if (isfinite(cost))
        flow.kind = cost > 0 ? PATHYARD_FLOW_MOVE : PATHYARD_FLOW_ARRIVED;
    return flow;
}

pathyard_flow pathyard_field_sample(const pathyard_field *field, pathyard_cell cell)
{
    yard_cell at = {cell.x, cell.y};
    if (!field || !yard_rect_holds(field->region, at))
        return stay(PATHYARD_FLOW_OUTSIDE, cell);
    size_t index = yard_rect_index(field->region, at);
    if (field->format == YARD_FIELD_COST)
        return read_cost(cell, field->cells + index * sizeof(float));
    return field->format == YARD_FIELD_HEADING ? follow_heading(field, cell, field->cells[index])
                                               : follow_direction(field, cell, field->cells[index]);
}

static yard_point centre_of(const pathyard_field *field, pathyard_cell cell)
{
    return yard_plane_centre(field->grid, (yard_cell){cell.x, cell.y});
}

pathyard_world_flow pathyard_field_sample_at(const pathyard_field *field, pathyard_point position)
{
    pathyard_cell cell =
        field ? cell_at(field, (yard_point){position.x, position.y}) : (pathyard_cell){0};
    pathyard_flow flow = pathyard_field_sample(field, cell);
    if (flow.kind == PATHYARD_FLOW_OUTSIDE)
        return (pathyard_world_flow){flow.kind, .next = position};
    yard_point next = centre_of(field, flow.next);
    /* On hexes a direction is a change of column and row, not an angle. */
    if (flow.kind == PATHYARD_FLOW_MOVE && field->format == YARD_FIELD_DIRECTION) {
        yard_point heading = yard_unit(yard_point_minus(next, centre_of(field, cell)));
        flow.heading = (pathyard_point){heading.x, heading.y};
    }
    next = yard_frame_from_plane(field->frame, next);
    return (pathyard_world_flow){flow.kind, {next.x, next.y}, flow.heading, flow.cost};
}
