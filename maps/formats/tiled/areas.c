#include "maps/formats/tiled/areas.h"

#include <ctype.h>
#include <stdlib.h>

#include "maps/base/order.h"
#include "maps/formats/tiled/fences.h"

/* A name that the protocol takes and that no other area or fence has. Of the protocol's 128 bytes,
 * some are left for a number. */
static yard_string take_name(yard_tiled *tiled, const char *wanted)
{
    yard_string stem = yard_sprintf("%.100s", wanted);
    for (char *letter = stem.text; *letter; letter++)
        if (!isalnum((unsigned char)*letter) && !strchr("._-:/", *letter))
            *letter = '_';
    /* Each name maps to the last number that it was given. */
    json_t *taken = tiled->area_names;
    json_int_t number = json_integer_value(json_object_get(taken, stem.text));
    yard_string name = stem;
    while (json_object_get(taken, name.text))
        name = yard_sprintf("%s:%lld", stem.text, ++number);
    json_object_set_new(taken, name.text, json_integer(1));
    json_object_set_new(taken, stem.text, json_integer(number > 0 ? number : 1));
    return name;
}

/* Turns the covered cells into the world's, in order and each once. Returns the box round them. */
static yard_rect tidy_cells(yard_tiled *tiled)
{
    yard_cell *cells = tiled->covered.items;
    for (size_t i = 0; i < tiled->covered.count; i++)
        cells[i] = yard_space_world_cell(&tiled->space, cells[i]);
    qsort(cells, tiled->covered.count, sizeof *cells, yard_in_reading_order);
    size_t count = 0;
    yard_rect box = {0};
    for (size_t i = 0; i < tiled->covered.count; i++) {
        box = yard_rect_around(box, yard_rect_of(cells[i]));
        if (i == 0 || !yard_cell_equal(cells[i], cells[count - 1]))
            cells[count++] = cells[i];
    }
    tiled->covered.count = count;
    return box;
}

static bool set_shape(yard_tiled *tiled, json_t *fields)
{
    if (!yard_tiled_spend(tiled, 8 * tiled->covered.count))
        return false;
    yard_rect box = tidy_cells(tiled);
    if (tiled->covered.count == yard_rect_area(box)) {
        json_t *rect = json_pack("[iiii]", box.x, box.y, box.width, box.height);
        return yard_got_memory(tiled->in, json_object_set_new(fields, "rect", rect) == 0);
    }
    if (!yard_tiled_list_cells(tiled, tiled->covered.count))
        return false;
    json_t *cells = json_array();
    bool ok = json_object_set_new(fields, "cells", cells) == 0;
    for (size_t i = 0; ok && i < tiled->covered.count; i++) {
        yard_cell cell = tiled->covered.items[i];
        ok = json_array_append_new(cells, json_pack("[ii]", cell.x, cell.y)) == 0;
    }
    return yard_got_memory(tiled->in, ok);
}

static bool remember_blocked(yard_tiled *tiled)
{
    if (!tiled->in_objects)
        tiled->in_objects = calloc((size_t)tiled->bounds.width, (size_t)tiled->bounds.height);
    for (size_t i = 0; tiled->in_objects && i < tiled->covered.count; i++)
        tiled->in_objects[yard_rect_index(tiled->bounds, tiled->covered.items[i])] = true;
    return yard_got_memory(tiled->in, tiled->in_objects);
}

/* Adds an area or a fence, and switches it off if the fields say that it is not active. */
static bool add_feature(const yard_reading *in, const char *verb, const char *name, json_t *fields)
{
    const json_t *active = json_object_get(fields, "active");
    json_t *change = json_pack("{s:s,s:s}", "do", verb, "name", name);
    json_object_update(change, fields);
    if (json_is_boolean(active))
        json_object_del(change, "active");
    return yard_reading_add_change(in, change) &&
           (!json_is_false(active) ||
            yard_reading_add_change(
                in, json_pack("{s:s,s:s,s:b}", "do", "switch", "name", name, "active", false)));
}

/* `area` is NULL, or the fields from which it takes its tags and whether it is active. */
static bool add_fence(yard_tiled *tiled, const char *name, const json_t *area)
{
    json_t *fields =
        json_pack("{s:O*,s:O*,s:O*,s:o}", "only", json_object_get(area, "only"), "except",
                  json_object_get(area, "except"), "active", json_object_get(area, "active"),
                  "edges", yard_fence_take_edges(tiled));
    bool ok = yard_got_memory(tiled->in, fields) && add_feature(tiled->in, "fence", name, fields);
    json_decref(fields);
    return ok;
}

bool yard_areas_add_fence_of(yard_tiled *tiled, const char *owner, const json_t *area)
{
    return tiled->edges.count == 0 ||
           add_fence(tiled, take_name(tiled, yard_sprintf("%.90s/fence", owner).text).text, area);
}

/* A tile object may have both shapes that cover cells and lines that are fences. */
bool yard_areas_add(yard_tiled *tiled, const yard_layer *layer, const json_t *object,
                    json_t *fields)
{
    const char *own = yard_node_text(object, "name");
    yard_string id = yard_tiled_spell(json_object_get(object, "id"));
    yard_string name =
        take_name(tiled, own[0] ? own : yard_sprintf("%.80s/%.12s", layer->name, id.text).text);
    if (tiled->covered.count == 0)
        return add_fence(tiled, name.text, fields);
    bool blocks_all = !json_is_false(json_object_get(fields, "active")) &&
                      json_is_true(json_object_get(fields, "block")) &&
                      !json_object_get(fields, "only") && !json_object_get(fields, "except");
    return (!blocks_all || remember_blocked(tiled)) && set_shape(tiled, fields) &&
           add_feature(tiled->in, "area", name.text, fields) &&
           yard_areas_add_fence_of(tiled, name.text, fields);
}
