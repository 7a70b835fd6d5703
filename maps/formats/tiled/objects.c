#include "maps/formats/tiled/objects.h"

#include "maps/formats/tiled/areas.h"
#include "maps/formats/tiled/cover.h"
#include "maps/formats/tiled/outline.h"
#include "maps/formats/tiled/properties.h"
#include "maps/formats/tiled/tilesets.h"

/* An object while it is read, with its layer. */
typedef struct {
    yard_tiled *tiled;
    const yard_layer *layer;
    json_t *for_terrain, *for_areas; /* the layer's properties; NULL if nothing needs them */
    const json_t *sources[3];        /* of its properties: its tile, its template and itself */
    json_t *object;                  /* with its template's fields */
    json_t *fields;                  /* of its area */
    uint32_t gid;                    /* 0 unless it is a tile */
    yard_tile tile;
} map_object;

/* From a list, or from text with commas. */
static json_t *tags_of(const json_t *property)
{
    static const char separators[] = " ,;\t\n";
    json_t *tags = json_array();
    for (size_t i = 0; i < (json_is_array(property) ? json_array_size(property) : 1); i++) {
        const json_t *value = json_is_array(property) ? json_array_get(property, i) : property;
        yard_string spelled = yard_tiled_spell(value);
        const char *text = json_is_string(value) ? json_string_value(value) : spelled.text;
        while (*(text += strspn(text, separators))) {
            size_t length = strcspn(text, separators);
            json_array_append_new(tags, json_stringn(text, length));
            text += length;
        }
    }
    return tags;
}

/* The worker checks the values. */
static bool read_fields(const map_object *it)
{
    static const char *const names[] = {"block",   "gate", "stop",   "cost",
                                        "penalty", "only", "except", "active"};
    json_t *own = yard_properties_of(it->tiled, it->sources, YARD_COUNT_OF(it->sources),
                                     YARD_NONZERO_DEFAULTS);
    bool ok = own != NULL;
    for (size_t i = 0; ok && i < YARD_COUNT_OF(names); i++) {
        const json_t *property = json_object_get(own, names[i]);
        if (!property)
            property = json_object_get(it->for_areas, names[i]);
        yard_string value = yard_tiled_spell(property);
        bool is_tags = strcmp(names[i], "only") == 0 || strcmp(names[i], "except") == 0;
        if (value.text[0])
            json_object_set_new(it->fields, names[i],
                                is_tags ? tags_of(property) : yard_json_scalar(value.text));
        ok = yard_tiled_spend(it->tiled,
                              16 * json_array_size(json_object_get(it->fields, names[i])));
    }
    json_decref(own);
    return ok;
}

/* Whether it is set, and is not a switch that is off. */
static bool has_field(const json_t *fields, const char *name)
{
    return json_object_get(fields, name) && !json_is_false(json_object_get(fields, name));
}

static bool has_effect(const json_t *fields)
{
    return has_field(fields, "block") || has_field(fields, "stop") ||
           json_object_get(fields, "cost") || json_object_get(fields, "penalty");
}

/* Whether a fence can do all that the area would. */
static bool only_blocks(const json_t *fields)
{
    return json_is_true(json_object_get(fields, "block")) && !has_field(fields, "gate") &&
           !has_field(fields, "stop") && !has_field(fields, "cost") &&
           !has_field(fields, "penalty");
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
    return has_effect(fields) || (blocks && json_object_set_new(fields, "block", json_true()) == 0);
}

static bool is_named_by_legend(const yard_layer *layer)
{
    return layer->gives_areas || layer->terrain != YARD_UNSET;
}

static bool resolve(map_object *it, json_t *own)
{
    const char *name = yard_node_text(own, "template");
    json_t *template = name[0] ? yard_template_find(it->tiled, name) : NULL;
    if (name[0] && !template)
        return YARD_REFUSE(it->tiled->in, yard_tiled_line(own),
                           "%.1000s; supply it, or leave its layer out with --layer "
                           "\"%.80s=ignore\" (world file: layers)",
                           it->tiled->in->error->cause, it->layer->name);
    json_object_update(it->object, template);
    json_object_update(it->object, own);
    int64_t gid;
    if (!yard_tiled_integer(it->tiled->in, it->object, "gid", 0, UINT32_MAX, &gid))
        return false;
    it->gid = gid & YARD_GID_TILE ? (uint32_t)gid : 0;
    if (it->gid && !yard_tile_find(it->tiled, it->gid, is_named_by_legend(it->layer), &it->tile))
        return false;
    it->sources[0] = it->tile.node;
    it->sources[1] = template;
    it->sources[2] = own;
    return yard_tiled_spend(it->tiled, 64);
}

/* Its tile in the legend counts first, then its own properties, its layer in the legend, and its
 * layer's properties. */
static bool find_terrain(const map_object *it, int *terrain)
{
    *terrain = it->tile.is_listed ? it->tile.terrain : YARD_UNSET;
    json_t *own = NULL;
    if (it->for_terrain) {
        own = yard_properties_of(it->tiled, it->sources, YARD_COUNT_OF(it->sources),
                                 YARD_ALL_DEFAULTS);
        if (!own)
            return false;
    }
    const yard_scopes scopes = {{own, it->tile.tileset_properties, it->for_terrain},
                                .owner = it->layer->name};
    bool ok = yard_properties_apply(it->tiled, &scopes, YARD_SCOPE_OWN, terrain) &&
              yard_properties_apply(it->tiled, &scopes, YARD_SCOPE_TILESET, terrain);
    if (*terrain == YARD_UNSET)
        *terrain = it->layer->terrain;
    ok = ok && yard_properties_apply(it->tiled, &scopes, YARD_SCOPE_LAYER, terrain);
    if (*terrain == YARD_UNSET && it->tile.shapes && yard_tiled_uses_shapes(it->tiled))
        *terrain = 0;
    json_decref(own);
    return ok;
}

/* Sets *is_used unless the object has no effect on any cell. */
static bool read_object(map_object *it, json_t *own, bool *is_used)
{
    yard_tiled *tiled = it->tiled;
    if (!resolve(it, own))
        return false;
    if (json_object_get(it->object, "text")) /* a label */
        return true;
    int terrain = YARD_UNSET;
    if ((is_named_by_legend(it->layer) && !read_fields(it)) ||
        (!has_effect(it->fields) && !find_terrain(it, &terrain)))
        return false;
    bool is_area = settle_effect(it->fields, terrain == 0);
    if (!is_area && terrain <= 0)
        return true;
    tiled->takes_fences = only_blocks(it->fields);
    bool ok = it->gid ? yard_tile_find(tiled, it->gid, true, &it->tile) &&
                            yard_cover_tile_object(tiled, it->layer, it->object, it->gid, &it->tile)
                      : yard_cover_object(tiled, it->layer, it->object);
    if (!ok)
        return false;
    *is_used = tiled->covered.count > 0 || tiled->edges.count > 0;
    if (!is_area)
        yard_cover_paint(tiled, (uint8_t)terrain);
    ok = !is_area || !*is_used || yard_areas_add(tiled, it->layer, it->object, it->fields);
    tiled->covered.count = 0;
    return ok;
}

bool yard_objects_read_layer(yard_tiled *tiled, const yard_layer *layer)
{
    const json_t *objects = json_object_get(layer->node, "objects");
    map_object blank = {.tiled = tiled, .layer = layer, .tile.terrain = YARD_UNSET};
    size_t unused = 0;
    bool ok = true;
    if (tiled->in->legend->of[YARD_KEY_PROPERTIES]) {
        blank.for_terrain = yard_properties_of_layer(tiled, layer, YARD_ALL_DEFAULTS);
        ok = blank.for_terrain != NULL;
    }
    if (ok && is_named_by_legend(layer)) {
        blank.for_areas = yard_properties_of_layer(tiled, layer, YARD_NONZERO_DEFAULTS);
        ok = blank.for_areas != NULL;
    }
    for (size_t i = 0; ok && i < json_array_size(objects); i++) {
        map_object it = blank;
        it.object = json_object();
        it.fields = json_object();
        bool is_used = false;
        ok = yard_got_memory(tiled->in, it.object && it.fields) &&
             read_object(&it, json_array_get(objects, i), &is_used);
        unused += !is_used;
        json_decref(it.object);
        json_decref(it.fields);
    }
    json_decref(blank.for_terrain);
    json_decref(blank.for_areas);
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
