#include "maps/formats/ldtk/layers.h"

enum { MAX_LAYERS = 256 };

typedef struct {
    const yard_reading *in;
    yard_ldtk_layers *layers;
    yard_listing names, value_names;
    bool has_chosen_layer; /* one has a terrain of its own */
} search;

static const json_t *values_of(const yard_ldtk_layer *layer)
{
    return json_object_get(layer->definition, "intGridValues");
}

/* Older projects number their values by their order. */
static json_int_t number_at(const yard_ldtk_layer *layer, size_t index)
{
    const json_t *number = json_object_get(json_array_get(values_of(layer), index), "value");
    return number ? json_integer_value(number) : (json_int_t)index + 1;
}

static yard_string name_at(const yard_ldtk_layer *layer, size_t index)
{
    const char *identifier = yard_node_text(json_array_get(values_of(layer), index), "identifier");
    return identifier[0] ? yard_sprintf("%.95s", identifier)
                         : yard_sprintf("%lld", number_at(layer, index));
}

yard_string yard_ldtk_name_value(const yard_ldtk_layer *layer, json_int_t value)
{
    for (size_t i = 0; i < json_array_size(values_of(layer)); i++)
        if (number_at(layer, i) == value)
            return name_at(layer, i);
    return yard_sprintf("%lld", value);
}

/* The first item of a list whose identifier is `name`, in any letter case; or NULL. */
static const json_t *find_named(const json_t *list, const char *name)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (strcasecmp(yard_node_text(json_array_get(list, i), "identifier"), name) == 0)
            return json_array_get(list, i);
    return NULL;
}

static bool add_layer(search *found, const json_t *root, const json_t *instance)
{
    const yard_reading *in = found->in;
    yard_ldtk_layer layer = {.name = yard_node_text(instance, "__identifier")};
    if (found->layers->count == MAX_LAYERS)
        return YARD_REFUSE(in, 0, "it has over the limit of %d IntGrid layers", MAX_LAYERS);
    if (!yard_ldtk_integer(in, instance, "__gridSize", 1, &layer.grid_size))
        return false;
    layer.definition =
        find_named(json_object_get(json_object_get(root, "defs"), "layers"), layer.name);
    const char *listed = yard_legend_spelling(in->legend, YARD_KEY_LAYERS, layer.name);
    layer.is_collision = !listed && (strcasecmp(layer.name, "Collision") == 0 ||
                                     strcasecmp(layer.name, "Collisions") == 0);
    layer.terrain = listed               ? yard_legend_entry(in->legend, YARD_KEY_LAYERS, listed)
                    : layer.is_collision ? 0
                                         : YARD_UNSET;
    layer.is_used = layer.terrain >= 0;
    found->has_chosen_layer |= layer.is_used;
    yard_listing_add(&found->names, layer.name);
    for (size_t i = 0; i < json_array_size(values_of(&layer)); i++)
        yard_listing_add(&found->value_names,
                         yard_sprintf("%.80s:%s", layer.name, name_at(&layer, i).text).text);
    if (!yard_got_memory(in, YARD_PUSH(*found->layers, layer)))
        return false;
    json_t *values = json_object();
    found->layers->items[found->layers->count - 1].values = values;
    return yard_got_memory(in, values);
}

static bool check_layer_name(const search *found, const char *name)
{
    for (size_t i = 0; i < found->layers->count; i++)
        if (strcasecmp(found->layers->items[i].name, name) == 0)
            return true;
    return YARD_REFUSE(found->in, 0,
                       "it has no IntGrid layer named \"%.80s\"; its IntGrid layers: %s", name,
                       found->names.text);
}

/* Gives the terrain to the layer's values that `name` stands for: a number, a value's identifier or
 * a group's. A group gives way to what is said of one value. False if there are none. */
static bool assign(yard_ldtk_layer *layer, const char *name, json_t *terrain)
{
    int64_t number;
    bool is_number = yard_integer(name, 0, INT32_MAX, &number);
    if (is_number && (number == 0 || !layer->definition))
        return json_object_set(layer->values, yard_sprintf("%lld", (json_int_t)number).text,
                               terrain) == 0;
    const json_t *group =
        find_named(json_object_get(layer->definition, "intGridValuesGroups"), name);
    bool is_found = false;
    for (size_t i = 0; i < json_array_size(values_of(layer)); i++) {
        const json_t *value = json_array_get(values_of(layer), i);
        yard_string key = yard_sprintf("%lld", number_at(layer, i));
        bool is_own = is_number ? number_at(layer, i) == number
                                : strcasecmp(yard_node_text(value, "identifier"), name) == 0;
        bool is_member =
            json_equal(json_object_get(value, "groupUid"), json_object_get(group, "uid"));
        if (is_own || (is_member && !json_object_get(layer->values, key.text)))
            json_object_set(layer->values, key.text, terrain);
        is_found = is_found || is_own || is_member;
    }
    return is_found;
}

/* `key` is VALUE or LAYER:VALUE. Layers number their values separately, so a bare number is for the
 * one layer that has a terrain, or else the only one. */
static bool resolve_value(const search *found, const char *key, json_t *terrain)
{
    const char *colon = strchr(key, ':');
    size_t length = strcspn(key, ":");
    int64_t number;
    bool is_bare_number = yard_integer(key, 0, INT32_MAX, &number);
    size_t count = 0;
    for (size_t i = 0; i < found->layers->count; i++) {
        yard_ldtk_layer *layer = &found->layers->items[i];
        if (layer->terrain == YARD_IGNORED ||
            (colon && (strncasecmp(layer->name, key, length) != 0 || layer->name[length])) ||
            (is_bare_number && found->has_chosen_layer && layer->terrain < 0) ||
            !assign(layer, colon ? colon + 1 : key, terrain))
            continue;
        layer->is_used = true;
        count++;
    }
    if (count > 1 && is_bare_number)
        return YARD_REFUSE(found->in, 0,
                           "several layers have a value %.20s; give --value LAYER:%.20s=TERRAIN "
                           "(world file: values). Its IntGrid layers: %s",
                           key, key, found->names.text);
    return count > 0 ||
           YARD_REFUSE(found->in, 0, "it has no IntGrid value \"%.80s\"; its values: %s", key,
                       found->value_names.text[0] ? found->value_names.text
                                                  : "only the project's file names them");
}

/* Each of the legend's values has made some layer used by now. */
static bool check_something_blocks(const search *found)
{
    const yard_legend *legend = found->in->legend;
    return found->has_chosen_layer || legend->of[YARD_KEY_VALUES] || legend->of[YARD_KEY_DEFAULT] ||
           YARD_REFUSE(found->in, 0,
                       "it has no IntGrid layer named Collision, so say what blocks: --layer NAME "
                       "or --value V, or --default open if nothing does (world file: layers, "
                       "values, default). Its IntGrid layers: %s%s%s",
                       found->names.text, found->value_names.text[0] ? ". Their values: " : "",
                       found->value_names.text);
}

bool yard_ldtk_layers_find(const yard_reading *in, const json_t *root, const yard_ldtk_level *level,
                           yard_ldtk_layers *layers)
{
    search found = {.in = in, .layers = layers};
    for (size_t i = json_array_size(level->layers); i > 0; i--) {
        const json_t *instance = json_array_get(level->layers, i - 1);
        if (strcmp(yard_node_text(instance, "__type"), "IntGrid") == 0 &&
            !add_layer(&found, root, instance))
            return false;
    }
    if (layers->count == 0)
        return YARD_REFUSE(in, 0,
                           "it has no IntGrid layer; paint what blocks in one named Collision");
    bool ok = true;
    json_t *names = in->legend->of[YARD_KEY_LAYERS];
    for (void *at = json_object_iter(names); ok && at; at = json_object_iter_next(names, at))
        ok = check_layer_name(&found, json_object_iter_key(at));
    json_t *values = in->legend->of[YARD_KEY_VALUES];
    for (void *at = json_object_iter(values); ok && at; at = json_object_iter_next(values, at))
        ok = resolve_value(&found, json_object_iter_key(at), json_object_iter_value(at));
    return ok && check_something_blocks(&found);
}
