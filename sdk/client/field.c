#include "sdk/client/field.h"

#include <endian.h>
#include <math.h>
#include <stdlib.h>

#include "sdk/client/json_read.h"

enum { DIRECTIONS = 8, DIRECTION_GOAL = 8, DIRECTION_LINK = 9 };
enum { HEADINGS = 240, HEADING_LINK = 253, HEADING_GOAL = 254 };

struct pathyard_field {
    yard_cell_format format;
    pathyard_cell corner, size;
    const uint8_t *cells; /* they follow the links */
    size_t link_count;
    pathyard_trip links[];
};

size_t yard_stored_size(const json_t *answer, yard_cell_format format)
{
    pathyard_cell size = yard_pair_in(json_object_get(answer, "region"), 2);
    if (!yard_text_in(answer, "key")[0] || size.x < 0 || size.y < 0)
        return 0;
    return (size_t)size.x * (size_t)size.y * (format == YARD_CELLS_COST ? sizeof(float) : 1);
}

pathyard_field *yard_stored_copy(const json_t *answer, yard_cell_format format, yard_bytes cells)
{
    const json_t *region = json_object_get(answer, "region");
    const json_t *links = json_object_get(answer, "links");
    size_t link_count = json_array_size(links);
    pathyard_field *field = malloc(sizeof *field + link_count * sizeof *field->links + cells.size);
    if (!field)
        return NULL;
    *field = (pathyard_field){format, yard_pair_in(region, 0), yard_pair_in(region, 2),
                              .link_count = link_count};
    for (size_t i = 0; i < link_count; i++) {
        const json_t *link = json_array_get(links, i);
        field->links[i] = (pathyard_trip){yard_pair_in(json_object_get(link, "at"), 0),
                                          yard_pair_in(json_object_get(link, "to"), 0)};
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
    static const pathyard_cell steps[DIRECTIONS] = {{1, 0},  {1, 1},   {0, 1},  {-1, 1},
                                                    {-1, 0}, {-1, -1}, {0, -1}, {1, -1}};
    if (code == DIRECTION_LINK)
        return take_link(field, cell);
    if (code >= DIRECTIONS)
        return stay(code == DIRECTION_GOAL ? PATHYARD_FLOW_ARRIVED : PATHYARD_FLOW_NO_WAY, cell);
    pathyard_cell step = steps[code];
    double scale = code % 2 ? M_SQRT1_2 : 1;
    return (pathyard_flow){.kind = PATHYARD_FLOW_MOVE,
                           .next = {cell.x + step.x, cell.y + step.y},
                           .heading = {step.x * scale, step.y * scale}};
}

static pathyard_flow follow_heading(const pathyard_field *field, pathyard_cell cell, uint8_t code)
{
    if (code == HEADING_LINK)
        return take_link(field, cell);
    if (code >= HEADINGS)
        return stay(code == HEADING_GOAL ? PATHYARD_FLOW_ARRIVED : PATHYARD_FLOW_NO_WAY, cell);
    /* Quarter turns are exact, so that a unit going along a wall does not drift into it. */
    double angle = code % (HEADINGS / 4) * (2 * M_PI / HEADINGS);
    pathyard_point heading = {cos(angle), sin(angle)};
    for (int quarters = code / (HEADINGS / 4); quarters > 0; quarters--)
        heading = (pathyard_point){-heading.y, heading.x};
    return (pathyard_flow){.kind = PATHYARD_FLOW_MOVE, .next = cell, .heading = heading};
}

static pathyard_flow read_cost(pathyard_cell cell, const uint8_t *bytes)
{
    union {
        uint32_t bits;
        float cost;
    } value;
    memcpy(&value.bits, bytes, sizeof value.bits);
    value.bits = le32toh(value.bits);
    pathyard_flow flow = {.kind = PATHYARD_FLOW_NO_WAY, .next = cell, .cost = value.cost};
    if (isfinite(value.cost))
        flow.kind = value.cost > 0 ? PATHYARD_FLOW_MOVE : PATHYARD_FLOW_ARRIVED;
    return flow;
}

pathyard_flow pathyard_field_sample(const pathyard_field *field, pathyard_cell cell)
{
    if (!field)
        return stay(PATHYARD_FLOW_OUTSIDE, cell);
    int64_t column = (int64_t)cell.x - field->corner.x;
    int64_t row = (int64_t)cell.y - field->corner.y;
    if (column < 0 || row < 0 || column >= field->size.x || row >= field->size.y)
        return stay(PATHYARD_FLOW_OUTSIDE, cell);
    size_t index = (size_t)(row * field->size.x + column);
    if (field->format == YARD_CELLS_COST)
        return read_cost(cell, field->cells + index * sizeof(float));
    return field->format == YARD_CELLS_HEADING ? follow_heading(field, cell, field->cells[index])
                                               : follow_direction(field, cell, field->cells[index]);
}
