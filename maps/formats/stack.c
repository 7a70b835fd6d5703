#include "maps/formats/stack.h"

#include <stdlib.h>
#include <string.h>

#include "maps/formats/source.h"

typedef struct {
    int64_t left, top, right, bottom;
} extent;

static extent extent_of(const yard_map *floors, size_t count)
{
    extent all = {INT64_MAX, INT64_MAX, INT64_MIN, INT64_MIN};
    for (const yard_map *map = floors; map < floors + count; map++) {
        int64_t right = (int64_t)map->origin.x + map->width;
        int64_t bottom = (int64_t)map->origin.y + map->height;
        all = (extent){map->origin.x < all.left ? map->origin.x : all.left,
                       map->origin.y < all.top ? map->origin.y : all.top,
                       right > all.right ? right : all.right,
                       bottom > all.bottom ? bottom : all.bottom};
    }
    return all;
}

/* A map with no units of its own takes the others'. */
static yard_frame frame_of(const yard_map *floors, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!yard_frame_is_unit(floors[i].frame))
            return floors[i].frame;
    return YARD_UNIT_FRAME;
}

static const char *grid_of(const yard_map *map)
{
    return map->grid ? map->grid : "square";
}

bool yard_stack_check(const yard_reading *in, size_t line, const yard_map *floors, size_t count)
{
    const yard_map *last = &floors[count - 1];
    if (strcmp(grid_of(last), grid_of(floors)) != 0)
        return YARD_REFUSE(in, line,
                           "floor %zu has the grid %s, but floor 0 has %s; give `grid` at the top",
                           count - 1, grid_of(last), grid_of(floors));
    yard_frame frame = frame_of(floors, count);
    yard_frame own = yard_frame_is_unit(last->frame) ? frame : last->frame;
    if (own.cell_size != frame.cell_size || own.offset.x != frame.offset.x ||
        own.offset.y != frame.offset.y)
        return YARD_REFUSE(
            in, line,
            "floor %zu has a cell size of %g and an offset of %g,%g, but a lower one "
            "has %g and %g,%g; give `cell_size` and `offset` at the top",
            count - 1, own.cell_size, own.offset.x, own.offset.y, frame.cell_size, frame.offset.x,
            frame.offset.y);
    extent all = extent_of(floors, count);
    if (!yard_reading_check_size(in, line, all.right - all.left, all.bottom - all.top))
        return false;
    return (all.right - all.left) * (all.bottom - all.top) * (int64_t)count <=
               YARD_MAX_SOURCE_BYTES ||
           YARD_REFUSE(in, line, "the floors come to over the limit of %d cells",
                       YARD_MAX_SOURCE_BYTES);
}

/* `owners` has the floor of each name so far. One that a lower floor has gets a prefix. */
static bool name_apart(const yard_reading *in, json_t *change, size_t floor, json_t *owners,
                       yard_listing *renamed)
{
    const char *own = yard_node_text(change, "name");
    if (!own[0])
        return true;
    yard_string name = yard_sprintf("%s", own);
    for (const json_t *owner; (owner = json_object_get(owners, name.text)) &&
                              json_integer_value(owner) != (json_int_t)floor;)
        name = yard_sprintf("floor%zu/%s", floor, name.text);
    if (strcmp(name.text, own) != 0)
        yard_listing_add(renamed, name.text);
    return yard_got_memory(
        in, json_object_set_new(owners, name.text, json_integer((json_int_t)floor)) == 0 &&
                json_object_set_new(change, "name", json_string(name.text)) == 0);
}

static bool add_changes(const yard_reading *in, const yard_map *floors, size_t count)
{
    json_auto_t *owners = json_object();
    yard_listing renamed = {0};
    for (size_t floor = 0; floor < count; floor++)
        for (size_t i = 0; i < json_array_size(floors[floor].changes); i++) {
            json_t *change = json_array_get(floors[floor].changes, i);
            bool has_floor = floor > 0 && strcmp(yard_node_text(change, "do"), "switch") != 0;
            if (!name_apart(in, change, floor, owners, &renamed) ||
                !yard_got_memory(
                    in, !has_floor || json_object_set_new(change, "floor",
                                                          json_integer((json_int_t)floor)) == 0) ||
                !yard_reading_add_change(in, json_incref(change)))
                return false;
        }
    yard_reading_note_names(in, "renamed, as a lower floor has the name", &renamed);
    return true;
}

bool yard_stack_join(const yard_reading *in, const yard_map *floors, size_t count)
{
    extent all = extent_of(floors, count);
    yard_map *map = in->map;
    *map = (yard_map){.width = (int32_t)(all.right - all.left),
                      .height = (int32_t)(all.bottom - all.top),
                      .floors = (int32_t)count,
                      .grid = floors->grid,
                      .origin = {(int32_t)all.left, (int32_t)all.top, 0},
                      .frame = frame_of(floors, count),
                      .format = floors->format,
                      .notes = map->notes};
    map->terrain = calloc(yard_map_cells(map), 1);
    if (!yard_got_memory(in, map->terrain))
        return false;
    for (size_t floor = 0; floor < count; floor++) {
        const yard_map *part = &floors[floor];
        size_t row = floor * (size_t)map->height + (size_t)(part->origin.y - all.top);
        for (size_t y = 0; y < (size_t)part->height; y++)
            memcpy(map->terrain + (row + y) * (size_t)map->width + (part->origin.x - all.left),
                   part->terrain + y * (size_t)part->width, (size_t)part->width);
        map->cells_in_objects += part->cells_in_objects;
        map->format = part->format == floors->format ? map->format : "mixed";
        for (size_t i = 0; i < json_array_size(part->notes); i++)
            yard_reading_note(in, "floor %zu: %s", floor,
                              json_string_value(json_array_get(part->notes, i)));
    }
    return add_changes(in, floors, count);
}
