#include "maps/formats/world_file.h"

#include <stdlib.h>
#include <string.h>

#include "maps/formats/foreign.h"
#include "maps/formats/legend.h"
#include "maps/formats/yaml/document.h"

/* In the order in which they are sent, so that `changes` can switch what the others add. */
static const struct section {
    const char *key, *verb;
} sections[] = {{"profiles", "profile"},
                {"areas", "area"},
                {"links", "link"},
                {"fences", "fence"},
                {"changes", NULL}};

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

static bool read_origin(const yard_reading *in, yard_yaml_entry entry, yard_world_file *world)
{
    json_t *value = as_json(entry.value, false);
    json_int_t x = 0;
    json_int_t y = 0;
    world->has_origin =
        json_unpack(value, "[II!]", &x, &y) == 0 && x == (int32_t)x && y == (int32_t)y;
    json_decref(value);
    world->origin = (yard_absolute_cell){(int32_t)x, (int32_t)y, 0};
    return world->has_origin || YARD_REFUSE(in, entry.key->line, "origin: expected [x, y]");
}

/* The legend takes it as its flag would give it. */
static bool read_offset(const yard_reading *in, yard_yaml_entry entry)
{
    const yard_yaml_node *list = entry.value;
    const yard_yaml_entry *items = list->entries.items;
    if (list->kind != YARD_YAML_LIST)
        return read_legend_key(in, YARD_KEY_OFFSET, entry);
    if (list->entries.count != 2 || !items[0].value->text || !items[1].value->text)
        return YARD_REFUSE(in, entry.key->line, "offset: expected [x, y]");
    yard_string pair = yard_sprintf("%s, %s", items[0].value->text, items[1].value->text);
    return yard_legend_set(in, entry.key->line, YARD_KEY_OFFSET, NULL, pair.text);
}

static bool read_coordinates(const yard_reading *in, yard_yaml_entry entry, yard_world_file *world)
{
    const char *text = entry.value->text ? entry.value->text : "";
    world->is_in_world = strcasecmp(text, "world") == 0;
    return world->is_in_world || strcasecmp(text, "cells") == 0 || yard_yaml_is_null(entry.value) ||
           YARD_REFUSE(in, entry.key->line, "coordinates: expected cells or world");
}

static bool read_key(const yard_reading *in, yard_yaml_entry entry, yard_world_file *world)
{
    const char *key = entry.key->text;
    if (yard_legend_key(key) == YARD_KEY_OFFSET)
        return read_offset(in, entry);
    if (strcmp(key, "coordinates") == 0)
        return read_coordinates(in, entry, world);
    if (yard_legend_key(key) < YARD_KEYS)
        return read_legend_key(in, yard_legend_key(key), entry);
    if (strcmp(key, "origin") == 0)
        return read_origin(in, entry, world);
    yard_listing known = {.text = "\"map\", \"origin\", \"coordinates\""};
    bool is_known = strcmp(key, "map") == 0;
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
    world->map_line = name ? name->line : 1;
    if (!name || !name->text || !name->text[0])
        return YARD_REFUSE(in, world->map_line,
                           "a world file must name its map, as in \"map: town.tmx\"");
    world->map_path = yard_source_beside(in, name->text);
    return world->map_path != NULL;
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
