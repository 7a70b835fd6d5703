#include "maps/formats/tiled/areas.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "maps/base/order.h"
#include "maps/formats/tiled/cover.h"
#include "maps/formats/tiled/outline.h"
#include "maps/formats/tiled/tilesets.h"

enum {
    LONGEST_STEM = 100,          /* the protocol's 128, less room for a number */
    MOST_LISTED_CELLS = 1 << 21, /* of all areas that are not rectangles */
};

typedef struct {
    char text[LONGEST_STEM + 28];
} area_name;

/* An object while it is read. */
typedef struct {
    yard_tiled *tiled;
    const yard_layer *layer;
    json_t *object;     /* with its template's fields */
    json_t *properties; /* its layer's, tile's, template's and own */
    json_t *fields;     /* of its area */
    uint32_t gid;       /* 0 unless it is a tile */
    yard_tile tile;
} map_object;

static area_name take_name(const map_object *it)
{
    char stem[LONGEST_STEM + 1];
    const char *own = yard_tiled_text(it->object, "name");
    if (own[0])
        snprintf(stem, sizeof stem, "%.100s", own);
    else
        snprintf(stem, sizeof stem, "%.80s/%.12s", it->layer->name,
                 yard_tiled_spell(json_object_get(it->object, "id")).text);
    for (char *letter = stem; *letter; letter++)
        if (!isalnum((unsigned char)*letter) && !strchr("._-:/", *letter))
            *letter = '_';
    /* Each name maps to the last number that it was given. */
    json_t *taken = it->tiled->area_names;
    json_int_t number = json_integer_value(json_object_get(taken, stem));
    area_name name;
    snprintf(name.text, sizeof name.text, "%s", stem);
    while (json_object_get(taken, name.text))
        snprintf(name.text, sizeof name.text, "%s:%lld", stem, ++number);
    json_object_set_new(taken, name.text, json_integer(1));
    json_object_set_new(taken, stem, json_integer(number > 0 ? number : 1));
    return name;
}

static json_t *split_tags(const char *text)
{
    static const char separators[] = " ,;\t\n";
    json_t *tags = json_array();
    while (*(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        json_array_append_new(tags, json_stringn(text, length));
        text += length;
    }
    return tags;
}

/* The worker checks the values. */
static void read_fields(const map_object *it)
{
    static const char *const names[] = {"block",   "gate", "stop",   "cost",
                                        "penalty", "only", "except", "active"};
    for (size_t i = 0; i < YARD_COUNT_OF(names); i++) {
        const json_t *property = json_object_get(it->properties, names[i]);
        yard_tiled_value value = yard_tiled_spell(property);
        bool is_tags = strcmp(names[i], "only") == 0 || strcmp(names[i], "except") == 0;
        if (value.text[0])
            json_object_set_new(it->fields, names[i],
                                is_tags ? split_tags(json_is_string(property)
                                                         ? json_string_value(property)
                                                         : value.text)
                                        : yard_json_scalar(value.text));
    }
}

/* Drops the switches that are off, and says whether an effect is left. `blocks` is what holds if
 * the object names none. */
static bool settle_effect(json_t *fields, bool blocks)
{
    static const char *const switches[] = {"block", "gate", "stop"};
    blocks = (blocks || json_is_true(json_object_get(fields, "gate"))) &&
             !json_is_false(json_object_get(fields, "block"));
    for (size_t i = 0; i < YARD_COUNT_OF(switches); i++)
        if (json_is_false(json_object_get(fields, switches[i])))
            json_object_del(fields, switches[i]);
    if (json_object_get(fields, "block") || json_object_get(fields, "cost") ||
        json_object_get(fields, "penalty") || json_object_get(fields, "stop"))
        return true;
    return blocks && json_object_set_new(fields, "block", json_true()) == 0;
}

/* Turns the covered cells into the world's, in order and each once. Returns the box round them. */
static yard_rect tidy_cells(yard_tiled *tiled)
{
    yard_cell *cells = tiled->covered.items;
    for (size_t i = 0; i < tiled->covered.count; i++)
        cells[i] = yard_space_world_cell(&tiled->space, cells[i]);
    qsort(cells, tiled->covered.count, sizeof *cells, yard_in_reading_order);
    size_t count = 1;
    int32_t left = cells[0].x;
    int32_t right = left;
    for (size_t i = 1; i < tiled->covered.count; i++) {
        left = yard_min(left, cells[i].x);
        right = yard_max(right, cells[i].x);
        if (!yard_cell_equal(cells[i], cells[count - 1]))
            cells[count++] = cells[i];
    }
    tiled->covered.count = count;
    return (yard_rect){left, cells[0].y, right - left + 1, cells[count - 1].y - cells[0].y + 1};
}

static bool set_shape(const map_object *it)
{
    yard_tiled *tiled = it->tiled;
    if (!yard_tiled_spend(tiled, 8 * tiled->covered.count))
        return false;
    yard_rect box = tidy_cells(tiled);
    if (tiled->covered.count == (size_t)box.width * (size_t)box.height) {
        json_t *rect = json_pack("[iiii]", box.x, box.y, box.width, box.height);
        return yard_got_memory(tiled->in, json_object_set_new(it->fields, "rect", rect) == 0);
    }
    tiled->listed_cells += tiled->covered.count;
    if (tiled->listed_cells > MOST_LISTED_CELLS)
        return YARD_REFUSE(tiled->in, yard_tiled_line(it->object),
                           "objects other than rectangles cover over the limit of %d cells; paint "
                           "the large ones as tiles",
                           MOST_LISTED_CELLS);
    json_t *cells = json_array();
    bool ok = json_object_set_new(it->fields, "cells", cells) == 0;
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
        tiled->in_objects[yard_tiled_index(tiled, tiled->covered.items[i])] = true;
    return yard_got_memory(tiled->in, tiled->in_objects);
}

static bool add_area(const map_object *it)
{
    const yard_reading *in = it->tiled->in;
    const json_t *active = json_object_get(it->fields, "active");
    bool is_off = json_is_false(active);
    if (json_is_boolean(active))
        json_object_del(it->fields, "active");
    bool blocks_all = !is_off && json_is_true(json_object_get(it->fields, "block")) &&
                      !json_object_get(it->fields, "only") &&
                      !json_object_get(it->fields, "except");
    if ((blocks_all && !remember_blocked(it->tiled)) || !set_shape(it))
        return false;
    area_name name = take_name(it);
    json_t *area = json_pack("{s:s,s:s}", "do", "area", "name", name.text);
    json_object_update(area, it->fields);
    return yard_reading_add_change(in, area) &&
           (!is_off || yard_reading_add_change(in, json_pack("{s:s,s:s,s:b}", "do", "switch",
                                                             "name", name.text, "active", false)));
}

static bool cover(map_object *it)
{
    yard_tiled *tiled = it->tiled;
    tiled->covered.count = 0;
    return it->gid ? yard_tile_find(tiled, it->gid, true, &it->tile) &&
                         yard_cover_tile_object(tiled, it->layer, it->object, it->gid, &it->tile)
                   : yard_cover_object(tiled, it->layer, it->object);
}

static bool is_named_by_legend(const yard_layer *layer)
{
    return layer->gives_areas || layer->terrain != YARD_UNSET;
}

static bool resolve(map_object *it, json_t *own)
{
    const char *name = yard_tiled_text(own, "template");
    json_t *template = name[0] ? yard_template_find(it->tiled, name) : NULL;
    if (name[0] && !template) {
        yard_map_error inner = *it->tiled->in->error;
        return YARD_REFUSE(it->tiled->in, yard_tiled_line(own),
                           "%.1000s; supply it, or leave its layer out with --layer "
                           "\"%.80s=ignore\" (world file: layers)",
                           inner.cause, it->layer->name);
    }
    json_object_update(it->object, template);
    json_object_update(it->object, own);
    int64_t gid;
    if (!yard_tiled_whole(it->tiled->in, it->object, "gid", 0, UINT32_MAX, &gid))
        return false;
    it->gid = gid & YARD_GID_TILE ? (uint32_t)gid : 0;
    if (it->gid && !yard_tile_find(it->tiled, it->gid, is_named_by_legend(it->layer), &it->tile))
        return false;
    const json_t *givers[] = {it->layer->node, it->tile.node, template, own};
    for (size_t i = 0; i < YARD_COUNT_OF(givers); i++)
        yard_tiled_gather_properties(givers[i], it->properties);
    return yard_tiled_spend(it->tiled, 64 + 16 * json_object_size(it->properties));
}

/* Sets *is_used unless the object has no effect on any cell. */
static bool read_object(map_object *it, json_t *own, bool *is_used)
{
    if (!resolve(it, own))
        return false;
    if (json_object_get(it->object, "text")) /* a label */
        return true;
    int terrain = it->tile.terrain == YARD_UNSET ? it->layer->terrain : it->tile.terrain;
    if (terrain == YARD_UNSET && it->tile.shapes && yard_tiled_uses_shapes(it->tiled))
        terrain = 0;
    if (is_named_by_legend(it->layer))
        read_fields(it);
    bool is_area = settle_effect(it->fields, terrain == 0);
    if (!is_area && terrain <= 0)
        return true;
    if (!cover(it))
        return false;
    *is_used = it->tiled->covered.count > 0;
    if (!is_area)
        yard_cover_paint(it->tiled, (uint8_t)terrain);
    bool ok = !is_area || !*is_used || add_area(it);
    it->tiled->covered.count = 0;
    return ok;
}

bool yard_areas_read_layer(yard_tiled *tiled, const yard_layer *layer)
{
    const json_t *objects = json_object_get(layer->node, "objects");
    size_t unused = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(objects); i++) {
        map_object it = {.tiled = tiled,
                         .layer = layer,
                         .object = json_object(),
                         .properties = json_object(),
                         .fields = json_object(),
                         .tile.terrain = YARD_UNSET};
        bool is_used = false;
        ok = yard_got_memory(tiled->in, it.object && it.properties && it.fields) &&
             read_object(&it, json_array_get(objects, i), &is_used);
        unused += !is_used;
        json_decref(it.object);
        json_decref(it.properties);
        json_decref(it.fields);
    }
    if (!ok || unused == 0 || !is_named_by_legend(layer))
        return ok;
    if (unused == json_array_size(objects) && layer->terrain == YARD_UNSET)
        return YARD_REFUSE(tiled->in, yard_tiled_line(layer->node),
                           "no object of layer \"%.80s\" on the map has the property block, gate, "
                           "cost, penalty or stop; to make them all block, give --layer instead",
                           layer->name);
    yard_reading_note(tiled->in, "%zu of the %zu objects of \"%.80s\" have no effect on any cell",
                      unused, json_array_size(objects), layer->name);
    return true;
}
