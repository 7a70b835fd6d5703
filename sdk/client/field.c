#include "sdk/client/field.h"

#include <math.h>
#include <stdlib.h>

#include "maps/base/plane.h"
#include "sdk/client/json_read.h"

typedef struct {
    pathyard_cell from, to;
    int32_t from_floor, to_floor;
} field_link;

/* The steps from a cell that end on another floor, with a bit for each direction. */
typedef struct {
    uint32_t index;
    uint8_t directions, floor;
} field_ramp;

struct pathyard_field {
    yard_field_format format;
    yard_rect region;
    yard_grid grid;
    yard_frame frame; /* takes the centre of a cell to that of a unit there */
    bool has_floors;
    int32_t floor;
    const field_ramp *ramps; /* by index; they follow the links */
    const uint8_t *cells;    /* they follow the ramps */
    size_t ramp_count, link_count;
    field_link links[];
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

static pathyard_cell link_end(const pathyard_field *field, const json_t *reply, const json_t *end)
{
    return yard_text_in_is(reply, "coordinates", "world")
               ? cell_at(field, yard_seen_from_above(reply, end))
               : yard_cell_in(end);
}

static field_link link_of(const pathyard_field *field, const json_t *reply, const json_t *link)
{
    const json_t *from = json_object_get(link, "at");
    const json_t *to = json_object_get(link, "to");
    const json_t *floors = json_object_get(link, "floors");
    field_link read = {.from = link_end(field, reply, from), .to = link_end(field, reply, to)};
    if (field->has_floors) {
        read.from_floor = floors ? yard_integer_at(floors, 0) : yard_integer_at(from, 2);
        read.to_floor = floors ? yard_integer_at(floors, 1) : yard_integer_at(to, 2);
    }
    return read;
}

size_t yard_stored_extra_size(const json_t *reply, const json_t *answer)
{
    return json_array_size(json_object_get(answer, "links")) * sizeof(field_link) +
           json_array_size(json_object_get(reply, "ramps")) * sizeof(field_ramp);
}

pathyard_field *yard_stored_copy(const json_t *reply, const json_t *answer,
                                 yard_field_format format, yard_bytes cells)
{
    const json_t *links = json_object_get(answer, "links");
    const json_t *ramps = json_object_get(reply, "ramps");
    pathyard_field *field =
        malloc(sizeof *field + yard_stored_extra_size(reply, answer) + cells.size);
    if (!field)
        return NULL;
    *field = (pathyard_field){format,
                              yard_region_in(answer),
                              yard_grid_in(answer),
                              yard_frame_in(answer),
                              .has_floors = yard_has_floors(reply),
                              .floor = yard_integer_in(answer, "floor"),
                              .ramp_count = json_array_size(ramps),
                              .link_count = json_array_size(links)};
    for (size_t i = 0; i < field->link_count; i++)
        field->links[i] = link_of(field, reply, json_array_get(links, i));
    field_ramp *copies = (field_ramp *)(field->links + field->link_count);
    for (size_t i = 0; i < field->ramp_count; i++) {
        const json_t *ramp = json_array_get(ramps, i);
        copies[i] =
            (field_ramp){(uint32_t)yard_integer_at(ramp, 0), (uint8_t)yard_integer_at(ramp, 1),
                         (uint8_t)yard_integer_at(ramp, 2)};
    }
    field->ramps = copies;
    field->cells = memcpy(copies + field->ramp_count, cells.at, cells.size);
    return field;
}

static pathyard_flow stay(pathyard_flow_kind kind, pathyard_cell cell)
{
    return (pathyard_flow){.kind = kind, .next = cell};
}

static const field_link *link_from(const pathyard_field *field, pathyard_cell cell)
{
    for (const field_link *link = field->links; link < field->links + field->link_count; link++)
        if (link->from.x == cell.x && link->from.y == cell.y && link->from_floor == field->floor)
            return link;
    return NULL;
}

static pathyard_flow take_link(const pathyard_field *field, pathyard_cell cell)
{
    const field_link *link = link_from(field, cell);
    return link ? (pathyard_flow){.kind = PATHYARD_FLOW_LINK, .next = link->to}
                : stay(PATHYARD_FLOW_NO_WAY, cell);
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

static pathyard_flow sample(const pathyard_field *field, pathyard_cell cell)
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

pathyard_flow pathyard_field_sample(const pathyard_field *field, pathyard_cell cell)
{
    return sample(field && field->has_floors ? NULL : field, cell);
}

int32_t pathyard_field_floor(const pathyard_field *field)
{
    return field ? field->floor : 0;
}

/* The first whose index is not below this one. */
static const field_ramp *first_ramp(const pathyard_field *field, size_t index)
{
    size_t first = 0;
    for (size_t end = field->ramp_count; first < end;) {
        const size_t middle = (first + end) / 2;
        if (field->ramps[middle].index < index)
            first = middle + 1;
        else
            end = middle;
    }
    return field->ramps + first;
}

int32_t pathyard_field_floor_after(const pathyard_field *field, pathyard_cell from,
                                   pathyard_cell to)
{
    const yard_cell at = {from.x, from.y};
    if (!field || !yard_rect_holds(field->region, at))
        return pathyard_field_floor(field);
    unsigned step = 0;
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++)
        if (yard_cell_equal(yard_cell_moved(at, direction, 1), (yard_cell){to.x, to.y}))
            step = 1U << direction;
    const size_t index = yard_rect_index(field->region, at);
    for (const field_ramp *ramp = first_ramp(field, index);
         ramp < field->ramps + field->ramp_count && ramp->index == index; ramp++)
        if (ramp->directions & step)
            return ramp->floor;
    return field->floor;
}

int32_t pathyard_field_floor_after_at(const pathyard_field *field, pathyard_point from,
                                      pathyard_point to)
{
    return field ? pathyard_field_floor_after(field, cell_at(field, (yard_point){from.x, from.y}),
                                              cell_at(field, (yard_point){to.x, to.y}))
                 : 0;
}

pathyard_floor_flow pathyard_field_sample_on(const pathyard_field *field, pathyard_cell cell,
                                             int32_t floor)
{
    if (!field || field->floor != floor)
        return (pathyard_floor_flow){stay(PATHYARD_FLOW_OUTSIDE, cell), floor};
    const pathyard_flow flow = sample(field, cell);
    const field_link *link = flow.kind == PATHYARD_FLOW_LINK ? link_from(field, cell) : NULL;
    return (pathyard_floor_flow){flow, link ? link->to_floor
                                       : flow.kind == PATHYARD_FLOW_MOVE
                                           ? pathyard_field_floor_after(field, cell, flow.next)
                                           : floor};
}

static yard_point centre_of(const pathyard_field *field, pathyard_cell cell)
{
    return yard_plane_centre(field->grid, (yard_cell){cell.x, cell.y});
}

pathyard_world_floor_flow pathyard_field_sample_at_on(const pathyard_field *field,
                                                      pathyard_point position, int32_t floor)
{
    pathyard_cell cell =
        field ? cell_at(field, (yard_point){position.x, position.y}) : (pathyard_cell){0};
    const pathyard_floor_flow sampled = pathyard_field_sample_on(field, cell, floor);
    pathyard_flow flow = sampled.flow;
    if (flow.kind == PATHYARD_FLOW_OUTSIDE)
        return (pathyard_world_floor_flow){{flow.kind, .next = position}, floor};
    yard_point next = centre_of(field, flow.next);
    /* On hexes a direction is a change of column and row, not an angle. */
    if (flow.kind == PATHYARD_FLOW_MOVE && field->format == YARD_FIELD_DIRECTION) {
        yard_point heading = yard_unit(yard_point_minus(next, centre_of(field, cell)));
        flow.heading = (pathyard_point){heading.x, heading.y};
    }
    next = yard_frame_from_plane(field->frame, next);
    return (pathyard_world_floor_flow){{flow.kind, {next.x, next.y}, flow.heading, flow.cost},
                                       sampled.next_floor};
}

pathyard_world_flow pathyard_field_sample_at(const pathyard_field *field, pathyard_point position)
{
    return pathyard_field_sample_at_on(field && field->has_floors ? NULL : field, position, 0).flow;
}
