/* Reading JSON that may lack what is asked for. */
#pragma once
#include <jansson.h>
#include <string.h>

#include "maps/base/frame.h"
#include "maps/base/grid.h"
#include <pathyard/client.h>

/* "" if there is no such string. */
static inline const char *yard_text_in(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "";
}

static inline bool yard_text_in_is(const json_t *object, const char *name, const char *text)
{
    return strcmp(yard_text_in(object, name), text) == 0;
}

static inline int32_t yard_integer_at(const json_t *list, size_t index)
{
    return (int32_t)json_integer_value(json_array_get(list, index));
}

static inline int32_t yard_integer_in(const json_t *object, const char *name)
{
    return (int32_t)json_integer_value(json_object_get(object, name));
}

static inline pathyard_cell yard_cell_in(const json_t *pair)
{
    return (pathyard_cell){yard_integer_at(pair, 0), yard_integer_at(pair, 1)};
}

static inline yard_point yard_pair_in(const json_t *pair)
{
    return (yard_point){json_number_value(json_array_get(pair, 0)),
                        json_number_value(json_array_get(pair, 1))};
}

static inline bool yard_has_floors(const json_t *reply)
{
    return yard_integer_in(reply, "floors") > 1;
}

/* Which of a position's numbers is its y as seen from above. */
static inline size_t yard_second_axis(const json_t *reply)
{
    return yard_text_in_is(reply, "up", "y") ? 2 : 1;
}

/* One of a reply's cells or positions, without its floor or its height. */
static inline yard_point yard_seen_from_above(const json_t *reply, const json_t *position)
{
    return (yard_point){json_number_value(json_array_get(position, 0)),
                        json_number_value(json_array_get(position, yard_second_axis(reply)))};
}

static inline yard_grid yard_grid_in(const json_t *object)
{
    const char *name = YARD_GRID_NAMES;
    const char *wanted = yard_text_in(object, "grid");
    for (yard_grid grid = 0; grid < YARD_GRIDS; grid++) {
        size_t size = strcspn(name, " ");
        if (strlen(wanted) == size && memcmp(name, wanted, size) == 0)
            return grid;
        name += size + 1;
    }
    return YARD_GRID_SQUARE;
}

/* Of the cells of an object that has a `region`. It changes nothing if that is in cells. */
static inline yard_frame yard_frame_in(const json_t *object)
{
    double cell_size = json_number_value(json_object_get(object, "cell_size"));
    return (yard_frame){cell_size > 0 ? cell_size : 1,
                        yard_pair_in(json_object_get(object, "offset"))};
}

/* In cells, whatever the reply's coordinates. */
static inline yard_rect yard_region_in(const json_t *object)
{
    const json_t *in_cells = json_object_get(object, "cell_region");
    const json_t *list = in_cells ? in_cells : json_object_get(object, "region");
    return (yard_rect){yard_integer_at(list, 0), yard_integer_at(list, 1), yard_integer_at(list, 2),
                       yard_integer_at(list, 3)};
}
