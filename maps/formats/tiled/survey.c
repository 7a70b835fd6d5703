#include "maps/formats/tiled/survey.h"

#include "maps/formats/tiled/project.h"
#include "maps/formats/tiled/properties.h"
#include "maps/formats/tiled/tilesets.h"

typedef struct {
    yard_tiled *tiled;
    json_t *unmatched; /* the legend's properties that nothing has had so far */
    yard_listing properties;
    bool has_shapes, has_classes;
    bool is_partial; /* something could not be read, and the error says what */
} survey;

/* Takes over `properties`, which is NULL if they could not be read. */
static bool take(survey *found, json_t *properties)
{
    found->has_classes = found->has_classes || json_object_get(properties, "class");
    for (void *at = json_object_iter(properties); at; at = json_object_iter_next(properties, at)) {
        yard_string pair = yard_sprintf("%.40s=%.30s", json_object_iter_key(at),
                                        yard_tiled_spell(json_object_iter_value(at)).text);
        if (json_is_object(json_object_iter_value(at)))
            found->has_classes = true;
        else
            yard_listing_add(&found->properties, pair.text);
    }
    const char *rule;
    json_t *terrain;
    void *next;
    json_object_foreach_safe(found->unmatched, next, rule, terrain)
    {
        if (yard_properties_match(properties, rule))
            json_object_del(found->unmatched, rule);
    }
    bool ok = properties != NULL;
    json_decref(properties);
    return ok;
}

static bool take_node(survey *found, const json_t *node)
{
    return take(found, yard_properties_of(found->tiled, &node, 1, YARD_ALL_DEFAULTS));
}

static bool survey_tileset(survey *found, const yard_tileset *entry)
{
    const json_t *tileset = yard_tileset_open(found->tiled, entry);
    const json_t *tiles = json_object_get(tileset, "tiles");
    found->is_partial = found->is_partial || !tileset;
    bool ok =
        yard_tiled_spend(found->tiled, 256 * json_array_size(tiles)) && take_node(found, tileset);
    for (size_t i = 0; ok && i < json_array_size(tiles); i++) {
        found->has_shapes = found->has_shapes || yard_tile_shapes(json_array_get(tiles, i));
        ok = take_node(found, json_array_get(tiles, i));
    }
    return ok;
}

static bool survey_layer(survey *found, const yard_layer *layer)
{
    bool ok = take(found, yard_properties_of_layer(found->tiled, layer, YARD_ALL_DEFAULTS));
    const json_t *objects = json_object_get(layer->node, "objects");
    for (size_t i = 0; ok && i < json_array_size(objects); i++) {
        const json_t *object = json_array_get(objects, i);
        const char *name = yard_node_text(object, "template");
        const json_t *template = name[0] ? yard_template_find(found->tiled, name) : NULL;
        found->is_partial = found->is_partial || (name[0] && !template);
        ok = take_node(found, object) && (!template || take_node(found, template));
    }
    return ok;
}

/* Unless it `lists_all`, it leaves out the layers once all of the legend's properties are found.
 * It may overwrite the error. */
static void survey_map(survey *found, bool lists_all)
{
    const yard_tiled *tiled = found->tiled;
    bool ok = true;
    for (size_t i = 0; ok && i < tiled->tilesets.count; i++)
        ok = survey_tileset(found, &tiled->tilesets.items[i]);
    for (size_t i = 0;
         ok && i < tiled->layers.count && (lists_all || json_object_size(found->unmatched) > 0);
         i++)
        ok = survey_layer(found, &tiled->layers.items[i]);
    found->is_partial = found->is_partial || !ok;
}

bool yard_survey_check_something_blocks(yard_tiled *tiled, const yard_listing *layer_paths)
{
    const yard_legend *legend = tiled->in->legend;
    bool is_clear = legend->of[YARD_KEY_LAYERS] || legend->of[YARD_KEY_OBJECTS] ||
                    legend->of[YARD_KEY_DEFAULT] || yard_tiled_uses_tiles(tiled);
    for (size_t i = 0; i < tiled->layers.count; i++)
        is_clear = is_clear || tiled->layers.items[i].is_collision;
    if (is_clear)
        return true;
    survey found = {.tiled = tiled};
    survey_map(&found, true);
    /* In an infinite map, a default would open the cells that have no tile. */
    return YARD_REFUSE(
        tiled->in, 0,
        "it has no layer named Collision, so say what blocks: --layer NAME, --property NAME, "
        "--tile ID or --shapes, or %s if nothing does (world file: layers, properties, tiles, "
        "shapes, default). Its layers: %s%s%s%s%s",
        yard_tiled_is_infinite(tiled) ? "--layer NAME=open" : "--default open",
        layer_paths->text[0] ? layer_paths->text : "none",
        found.properties.text[0] ? ". Its properties: " : "", found.properties.text,
        found.has_shapes ? ". Some tiles have collision shapes" : "",
        tiled->space.orientation == YARD_STAGGERED && !legend->of[YARD_KEY_GRID]
            ? ". As it is staggered isometric, it needs --grid square too"
            : "");
}

static bool check_found(const survey *found)
{
    const yard_tiled *tiled = found->tiled;
    const char *unmatched = json_object_iter_key(json_object_iter(found->unmatched));
    bool lacks_shapes = yard_tiled_uses_shapes(tiled) && !found->has_shapes;
    if (!unmatched && !lacks_shapes)
        return true;
    if (found->is_partial)
        return false; /* what could not be read is the likely cause */
    if (lacks_shapes)
        return YARD_REFUSE(tiled->in, 0,
                           "none of its tiles has collision shapes; leave out --shapes");
    return YARD_REFUSE(tiled->in, 0,
                       "no tile, object or layer has the property \"%.80s\"; its properties: %s%s",
                       unmatched, found->properties.text[0] ? found->properties.text : "none",
                       found->has_classes && json_object_size(tiled->classes) == 0
                           ? ". If it is a class's default, give --project FILE (world file: "
                             "project)"
                           : "");
}

bool yard_survey_check_legend(yard_tiled *tiled)
{
    const yard_legend *legend = tiled->in->legend;
    if (legend->of[YARD_KEY_PROJECT] && !yard_project_open(tiled))
        return false;
    if (!legend->of[YARD_KEY_PROPERTIES] && !yard_tiled_uses_shapes(tiled))
        return true;
    survey found = {tiled, .unmatched = json_copy(legend->of[YARD_KEY_PROPERTIES])};
    survey_map(&found, false);
    bool ok = check_found(&found);
    json_decref(found.unmatched);
    return ok;
}
