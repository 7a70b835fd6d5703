#include "maps/formats/tiled/properties.h"

#include "maps/formats/tiled/project.h"

enum {
    MAX_CLASS_DEPTH = 8, /* classes may name each other in a circle */
    MAX_DEFAULTS = 4096, /* that are tried for one set */
};

typedef struct {
    yard_tiled *tiled;
    json_t *properties;
    yard_class_defaults defaults;
    size_t default_count;
} property_set;

/* A property's place in the set. */
typedef struct {
    const char *path; /* "" for the node itself */
    int depth;
    bool is_default; /* it comes from a class, and gives way to any value that is there */
} position;

static bool add_members(property_set *set, position outer, const json_t *members);

static bool add_class_defaults(property_set *set, position at, const char *name)
{
    at.is_default = true;
    return yard_project_open(set->tiled) &&
           add_members(set, at, json_object_get(set->tiled->classes, name));
}

static bool put(property_set *set, position at, json_t *value)
{
    bool is_left_out = at.is_default && (json_object_get(set->properties, at.path) ||
                                         (set->defaults == YARD_NONZERO_DEFAULTS &&
                                          json_is_number(value) && json_number_value(value) == 0));
    bool ok = is_left_out || json_object_set_nocheck(set->properties, at.path, value) == 0;
    json_decref(value);
    return yard_got_memory(set->tiled->in, ok);
}

/* Each item is a property with no name. Lists within the list are flattened. */
static void add_items(json_t *list, const json_t *items)
{
    for (size_t i = 0; i < json_array_size(items); i++) {
        json_t *item = json_array_get(items, i);
        json_t *value = json_is_object(item) ? json_object_get(item, "value") : item;
        if (json_is_array(value))
            add_items(list, value);
        else if (!json_is_object(value))
            json_array_append(list, value);
    }
}

/* An enum whose values are flags is saved as their names with commas between them. */
static void add_flags(json_t *list, const char *text)
{
    for (size_t length;; text += length + 1) {
        length = strcspn(text, ",");
        json_array_append_new(list, json_stringn_nocheck(text, length));
        if (!text[length])
            return;
    }
}

/* `property` gives the value's type, and is NULL for a member that JSON stores without one. */
static bool add_property(property_set *set, position at, const json_t *property, json_t *value)
{
    const char *type = yard_node_text(property, "propertytype");
    if (!type[0])
        type = yard_node_text(property, "propertyType"); /* a project's spelling */
    if (!yard_tiled_spend(set->tiled, 16 + json_array_size(value)))
        return false;
    if (json_is_object(value) || strcmp(yard_node_text(property, "type"), "class") == 0) {
        const json_t *members =
            json_is_object(value) ? value : json_object_get(property, "properties");
        /* It counts as true. An empty object says too that its defaults are unknown. */
        return add_members(set, at, members) && (!type[0] || add_class_defaults(set, at, type)) &&
               put(set, at,
                   !type[0] || json_object_get(set->tiled->classes, type) ? json_true()
                                                                          : json_object());
    }
    bool has_flags = type[0] && json_is_string(value) && strchr(json_string_value(value), ',');
    if (!has_flags && !json_is_array(value))
        return !value || put(set, at, json_incref(value));
    json_t *list = json_array();
    if (has_flags)
        add_flags(list, json_string_value(value));
    else
        add_items(list, value);
    return yard_tiled_spend(set->tiled, json_array_size(list)) ? put(set, at, list)
                                                               : (json_decref(list), false);
}

static bool add_member(property_set *set, position outer, const char *name, const json_t *property,
                       json_t *value)
{
    yard_string path = yard_sprintf("%.300s%s%.200s", outer.path, outer.depth ? "." : "", name);
    set->default_count += outer.is_default;
    if (set->default_count > MAX_DEFAULTS)
        return YARD_REFUSE(set->tiled->in, 0,
                           "the class at \"%.80s\" has over the limit of %d members in all",
                           path.text, MAX_DEFAULTS);
    return add_property(set, (position){path.text, outer.depth + 1, outer.is_default}, property,
                        value);
}

/* A list of properties, or an object: a class's value in JSON, or properties before Tiled 1.2. */
static bool add_members(property_set *set, position outer, const json_t *members)
{
    bool ok = true;
    if (outer.depth > MAX_CLASS_DEPTH)
        return ok;
    for (size_t i = 0; ok && i < json_array_size(members); i++) {
        const json_t *property = json_array_get(members, i);
        ok = add_member(set, outer, yard_node_text(property, "name"), property,
                        json_object_get(property, "value"));
    }
    json_t *object = (json_t *)members;
    for (void *at = json_object_iter(object); ok && at; at = json_object_iter_next(object, at))
        ok = add_member(set, outer, json_object_iter_key(at), NULL, json_object_iter_value(at));
    return ok;
}

/* Tiles and objects have theirs in "type", except in Tiled 1.9. The "type" of a tileset or a layer
 * is its kind. */
static const char *class_of(const json_t *node)
{
    const char *name = yard_node_text(node, "class");
    const char *type = yard_node_text(node, "type");
    bool is_kind = json_object_get(node, "tilewidth") || json_object_get(node, "layers") ||
                   strcmp(type, "tilelayer") == 0 || strcmp(type, "objectgroup") == 0;
    return name[0] || is_kind ? name : type;
}

json_t *yard_properties_of(yard_tiled *tiled, const json_t *const *nodes, size_t count,
                           yard_class_defaults defaults)
{
    property_set set = {.tiled = tiled, .properties = json_object(), .defaults = defaults};
    const position top = {.path = ""};
    const char *name = "";
    for (size_t i = 0; i < count; i++)
        name = class_of(nodes[i])[0] ? class_of(nodes[i]) : name;
    bool ok = yard_got_memory(tiled->in, set.properties) &&
              (!name[0] || (put(&set, (position){.path = "class"}, json_string_nocheck(name)) &&
                            add_class_defaults(&set, top, name)));
    for (size_t i = 0; ok && i < count; i++)
        ok = add_members(&set, top, json_object_get(nodes[i], "properties"));
    if (ok)
        return set.properties;
    json_decref(set.properties);
    return NULL;
}

json_t *yard_properties_of_layer(yard_tiled *tiled, const yard_layer *layer,
                                 yard_class_defaults defaults)
{
    json_t *properties = yard_properties_of(tiled, &layer->node, 1, defaults);
    for (size_t group = layer->group; properties && group > 0;) {
        const yard_layer *outer = &tiled->groups.items[group - 1];
        json_t *inherited = yard_properties_of(tiled, &outer->node, 1, defaults);
        if (!inherited) {
            json_decref(properties);
            return NULL;
        }
        json_object_update_missing(properties, inherited);
        json_decref(inherited);
        group = outer->group;
    }
    return properties;
}

const json_t *yard_properties_match(const json_t *properties, const char *rule)
{
    const char *equals = strchrnul(rule, '=');
    const json_t *value = json_object_getn(properties, rule, (size_t)(equals - rule));
    if (!*equals || strcmp(yard_tiled_spell(value).text, equals + 1) == 0)
        return value;
    for (size_t i = 0; i < json_array_size(value); i++)
        if (strcmp(yard_tiled_spell(json_array_get(value, i)).text, equals + 1) == 0)
            return json_array_get(value, i);
    return NULL;
}

static bool is_overridden(const yard_scopes *scopes, yard_scope scope, const char *rule)
{
    size_t length = strcspn(rule, "=");
    if (length == strlen("class") && strncmp(rule, "class", length) == 0)
        return false; /* a tile of one class may lie in a layer of another */
    for (yard_scope nearer = 0; nearer < scope; nearer++)
        if (json_object_getn(scopes->of[nearer], rule, length))
            return true;
    return false;
}

/* A member that is missing from a class with no definition has a value, but not in this file. */
static bool check_is_known(const yard_tiled *tiled, const json_t *properties, const char *rule)
{
    size_t length = strcspn(rule, "=");
    if (json_object_getn(properties, rule, length))
        return true;
    for (size_t i = 0; i < length; i++)
        if (rule[i] == '.' && json_is_object(json_object_getn(properties, rule, i)))
            return YARD_AMBIGUOUS(tiled->in, 0,
                                  "\"%.*s\" is left at its class's default, which only the Tiled "
                                  "project has; give --project FILE (world file: project)",
                                  (int)(length < 80 ? length : 80), rule);
    return true;
}

static bool refuse_value(const yard_tiled *tiled, const yard_scopes *scopes, yard_scope scope,
                         const char *rule, const char *value)
{
    bool is_tile = scope == YARD_SCOPE_OWN && scopes->tile;
    yard_reading_fault(tiled->in, 0,
                       "property \"%.60s\"%s%s in \"%.60s\" is \"%.40s\", but terrain is a whole "
                       "number from 0 to 255",
                       rule, is_tile ? " of tile " : "",
                       is_tile ? yard_tiled_spell(json_object_get(scopes->tile, "id")).text : "",
                       scopes->owner, value);
    /* An object or a layer may use the name for something else. */
    return !is_tile && yard_reading_tolerate(tiled->in);
}

bool yard_properties_apply(const yard_tiled *tiled, const yard_scopes *scopes, yard_scope scope,
                           int *terrain)
{
    json_t *rules = tiled->in->legend->of[YARD_KEY_PROPERTIES];
    for (void *at = json_object_iter(rules); at && *terrain == YARD_UNSET;
         at = json_object_iter_next(rules, at)) {
        const char *rule = json_object_iter_key(at);
        if (is_overridden(scopes, scope, rule))
            continue;
        if (!check_is_known(tiled, scopes->of[scope], rule))
            return false;
        const json_t *match = yard_properties_match(scopes->of[scope], rule);
        yard_string value = yard_tiled_spell(match);
        int64_t given = json_integer_value(json_object_iter_value(at));
        bool is_off =
            !value.text[0] || !strcasecmp(value.text, "false") || !strcmp(value.text, "0");
        if (!match || (is_off && given != YARD_OWN_VALUE && !strchr(rule, '=')))
            continue;
        if (given != YARD_OWN_VALUE || yard_integer(value.text, 0, UINT8_MAX, &given))
            *terrain = (int)given;
        else if (!refuse_value(tiled, scopes, scope, rule, value.text))
            return false;
    }
    return true;
}
