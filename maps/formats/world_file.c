#include "maps/formats/world_file.h"

#include <stdlib.h>
#include <string.h>

#include "maps/base/floors.h"
#include "maps/formats/foreign.h"
#include "maps/formats/yaml/document.h"

/* In the order in which they are sent, so that `changes` can switch what the others add. */
static const struct section {
    const char *key, *verb;
} sections[] = {{"profiles", "profile"}, {"areas", "area"}, {"links", "link"},
                {"fences", "fence"},     {"ramps", "ramp"}, {"changes", NULL}};

static bool set_entry(const yard_reading *in, yard_key key, size_t line, const char *name,
                      const yard_yaml_node *value)
{
    return yard_legend_set(in, line, key, name,
                           value->text                     ? value->text
                           : value->kind == YARD_YAML_LIST ? "[...]"
                                                           : "{...}");
}

static bool add_name(const yard_reading *in, yard_key key, const yard_yaml_node *item)
{
    if (!item->text)
        return YARD_REFUSE(in, item->line, "expected a name or a list of names");
    if (key != YARD_KEY_PROJECT)
        return yard_legend_set(in, item->line, key, item->text, "true");
    char *path = yard_source_beside(in, item->text);
    bool ok = path && yard_legend_set(in, item->line, key, path, "true");
    free(path);
    return ok;
}

static bool read_legend_key(const yard_reading *in, yard_key key, yard_yaml_entry entry)
{
    const yard_yaml_node *value = entry.value;
    bool ok = true;
    if (!yard_key_has_names(key))
        return yard_yaml_is_null(value) || set_entry(in, key, entry.key->line, NULL, value);
    if (yard_key_has_names_alone(key)) {
        if (value->kind != YARD_YAML_LIST)
            return yard_yaml_is_null(value) || add_name(in, key, value);
        for (size_t i = 0; ok && i < value->entries.count; i++)
            ok = add_name(in, key, value->entries.items[i].value);
        return ok;
    }
    if (value->kind != YARD_YAML_MAPPING)
        return YARD_REFUSE(in, entry.key->line,
                           "%s: expected lines of \"name: terrain\"; put a name with # in quotes",
                           entry.key->text);
    for (size_t i = 0; ok && i < value->entries.count; i++) {
        yard_yaml_entry named = value->entries.items[i];
        ok = set_entry(in, key, named.key->line, named.key->text, named.value);
    }
    return ok;
}

/* Whether a change's field holds names, which stay text even if they are `no` or `7`. */
static bool holds_names(const char *field)
{
    return strcmp(field, "name") == 0 || strcmp(field, "tags") == 0 || strcmp(field, "only") == 0 ||
           strcmp(field, "except") == 0;
}

/* The caller owns it. NULL if memory ran out. */
static json_t *as_json(const yard_yaml_node *node, bool is_name)
{
    bool truth;
    if (node->text && (!node->is_plain || is_name))
        return json_string(node->text);
    if (yard_yaml_is_null(node))
        return json_null();
    if (node->text)
        return yard_yaml_is_truth(node, &truth) ? json_boolean(truth)
                                                : yard_json_scalar(node->text);
    json_t *json = node->kind == YARD_YAML_LIST ? json_array() : json_object();
    for (size_t i = 0; i < node->entries.count; i++) {
        yard_yaml_entry entry = node->entries.items[i];
        const char *field = entry.key ? entry.key->text : NULL;
        json_t *value = as_json(entry.value, field ? holds_names(field) : is_name);
        if (field ? json_object_set_new(json, field, value) : json_array_append_new(json, value)) {
            json_decref(json);
            return NULL;
        }
    }
    return json;
}

static bool read_origin(const yard_reading *in, yard_yaml_entry entry, yard_named_map *map)
{
    json_t *value = as_json(entry.value, false);
    json_int_t x = 0;
    json_int_t y = 0;
    map->has_origin =
        json_unpack(value, "[II!]", &x, &y) == 0 && x == (int32_t)x && y == (int32_t)y;
    json_decref(value);
    map->origin = (yard_absolute_cell){(int32_t)x, (int32_t)y, 0};
    return map->has_origin || YARD_REFUSE(in, entry.key->line, "origin: expected [x, y]");
}

/* The legend takes a list of numbers as its flag would give it. */
static bool read_reals(const yard_reading *in, yard_key key, yard_yaml_entry entry)
{
    const yard_yaml_node *list = entry.value;
    if (list->kind != YARD_YAML_LIST)
        return read_legend_key(in, key, entry);
    if (key == YARD_KEY_OFFSET &&
        (list->entries.count != 2 || !list->entries.items[0].value->text ||
         !list->entries.items[1].value->text))
        return YARD_REFUSE(in, entry.key->line, "offset: expected [x, y]");
    yard_string numbers = {""};
    for (size_t i = 0; i < list->entries.count; i++) {
        const char *text = list->entries.items[i].value->text;
        numbers = yard_sprintf("%s%s%s", numbers.text, i ? ", " : "", text ? text : "[...]");
    }
    return yard_legend_set(in, entry.key->line, key, NULL, numbers.text);
}

static bool read_coordinates(const yard_reading *in, yard_yaml_entry entry, yard_world_file *world)
{
    const char *text = entry.value->text ? entry.value->text : "";
    world->is_in_world = strcasecmp(text, "world") == 0;
    return world->is_in_world || strcasecmp(text, "cells") == 0 || yard_yaml_is_null(entry.value) ||
           YARD_REFUSE(in, entry.key->line, "coordinates: expected cells or world");
}

static bool is_map_key(const char *key)
{
    return strcmp(key, "map") == 0 || strcmp(key, "origin") == 0 ||
           yard_legend_key(key) < YARD_KEYS;
}

/* Those that the top of the file and a floor have in common. `map` itself is read last. */
static bool read_map_key(const yard_reading *in, yard_yaml_entry entry, yard_named_map *map)
{
    yard_key key = yard_legend_key(entry.key->text);
    if (key < YARD_KEYS)
        return yard_key_has_reals(key) ? read_reals(in, key, entry)
                                       : read_legend_key(in, key, entry);
    return strcmp(entry.key->text, "origin") != 0 || read_origin(in, entry, map);
}

static bool read_path(const yard_reading *in, const yard_yaml_node *name, size_t line,
                      const char *owner, yard_named_map *map)
{
    map->line = name ? name->line : line;
    if (!name || !name->text || !name->text[0])
        return YARD_REFUSE(in, map->line, "%s must name its map, as in \"map: town.tmx\"", owner);
    map->path = yard_source_beside(in, name->text);
    return map->path != NULL;
}

/* A floor is a map's name, or has `map` among its keys. */
static bool read_floor(const yard_reading *in, const yard_yaml_node *floor, yard_named_map *map)
{
    yard_reading own = *in;
    own.legend = &map->legend;
    for (size_t i = 0; floor->kind == YARD_YAML_MAPPING && i < floor->entries.count; i++) {
        yard_yaml_entry entry = floor->entries.items[i];
        yard_key key = yard_legend_key(entry.key->text);
        if (!is_map_key(entry.key->text) || key == YARD_KEY_GRID || yard_key_has_reals(key))
            return YARD_REFUSE(
                in, entry.key->line,
                "a floor has no key \"%.60s\", only \"map\", \"origin\" and those that "
                "say how to read its map; the rest go at the top",
                entry.key->text);
        if (!read_map_key(&own, entry, map))
            return false;
    }
    return read_path(in, floor->text ? floor : yard_yaml_find(floor, "map"), floor->line, "a floor",
                     map);
}

static bool read_floors(const yard_reading *in, const yard_yaml_node *list, yard_world_file *world)
{
    size_t count = list->entries.count;
    if (list->kind != YARD_YAML_LIST || count < 1 || count > YARD_MAX_FLOORS)
        return YARD_REFUSE(in, list->line,
                           "floors: expected a list of 1 to %d maps, from floor 0 up",
                           YARD_MAX_FLOORS);
    bool ok = yard_got_memory(in, YARD_EXTEND(world->floors, count));
    for (size_t i = 0; ok && i < count; i++)
        ok = read_floor(in, list->entries.items[i].value, &world->floors.items[i]);
    return ok;
}

static bool read_key(const yard_reading *in, yard_yaml_entry entry, yard_world_file *world)
{
    const char *key = entry.key->text;
    if (is_map_key(key))
        return read_map_key(in, entry, &world->top);
    if (strcmp(key, "coordinates") == 0)
        return read_coordinates(in, entry, world);
    if (strcmp(key, "floors") == 0)
        return read_floors(in, entry.value, world);
    yard_listing known = {.text = "\"map\", \"floors\", \"origin\", \"coordinates\""};
    bool is_known = false;
    for (size_t i = 0; i < YARD_COUNT_OF(sections); i++) {
        is_known = is_known || strcmp(key, sections[i].key) == 0;
        yard_listing_add(&known, sections[i].key);
    }
    yard_legend_list_keys(&known);
    return is_known || YARD_REFUSE(in, entry.key->line,
                                   "unknown key \"%.60s\"; a world file has %s", key, known.text);
}

/* An item of a list has no key, and names itself. */
static bool add_change(const yard_reading *in, const struct section *section, yard_yaml_entry item,
                       const yard_world_file *world)
{
    if (item.value->kind != YARD_YAML_MAPPING && !(item.key && yard_yaml_is_null(item.value)))
        return YARD_REFUSE(in, item.value->line,
                           "%s: expected each to have lines of \"field: value\"", section->key);
    json_t *change =
        json_pack("{s:s*,s:s*}", "do", section->verb, "name", item.key ? item.key->text : NULL);
    json_t *fields = as_json(item.value, false);
    json_object_update_missing(change, fields);
    /* Each has its own, since the changes that a Tiled map gives the same request are in cells. */
    bool has_units = !world->is_in_world || json_object_get(change, "coordinates") ||
                     json_object_set_new(change, "coordinates", json_string("world")) == 0;
    bool ok = yard_got_memory(in, json_array_append_new(world->changes, change) == 0 && fields &&
                                      has_units);
    json_decref(fields);
    return ok;
}

static bool read_section(const yard_reading *in, const struct section *section,
                         const yard_yaml_node *items, const yard_world_file *world)
{
    if (yard_yaml_is_null(items))
        return true;
    if (items->kind != YARD_YAML_LIST && !(section->verb && items->kind == YARD_YAML_MAPPING))
        return YARD_REFUSE(in, items->line, "%s: expected a list%s", section->key,
                           section->verb ? ", or lines of \"name: fields\"" : "");
    bool ok = true;
    for (size_t i = 0; ok && i < items->entries.count; i++)
        ok = add_change(in, section, items->entries.items[i], world);
    return ok;
}

static bool read_root(const yard_reading *in, const yard_yaml_node *root, yard_world_file *world)
{
    bool ok = yard_foreign_check_yaml(in, root);
    for (size_t i = 0; ok && root && root->kind == YARD_YAML_MAPPING && i < root->entries.count;
         i++)
        ok = read_key(in, root->entries.items[i], world);
    for (size_t i = 0; ok && i < YARD_COUNT_OF(sections); i++)
        ok = read_section(in, &sections[i], yard_yaml_find(root, sections[i].key), world);
    if (!ok)
        return false;
    const yard_yaml_node *name = yard_yaml_find(root, "map");
    if (world->floors.count == 0)
        return read_path(in, name, 1, "a world file", &world->top);
    return !name || YARD_REFUSE(in, name->line, "expected map or floors, not both");
}

bool yard_world_file_read(const yard_reading *in, const yard_source *source, yard_world_file *world)
{
    *world = (yard_world_file){.changes = json_array()};
    yard_yaml yaml;
    bool ok = yard_yaml_read(source->text, source->size, &yaml)
                  ? read_root(in, yaml.root, world)
                  : YARD_REFUSE(in, yaml.fault_line, "%s", yaml.fault);
    yard_yaml_clear(&yaml);
    return ok;
}

void yard_world_file_clear(yard_world_file *world)
{
    for (size_t i = 0; i < world->floors.count; i++) {
        free(world->floors.items[i].path);
        yard_legend_clear(&world->floors.items[i].legend);
    }
    free(world->floors.items);
    free(world->top.path);
    json_decref(world->changes);
    *world = (yard_world_file){0};
}
