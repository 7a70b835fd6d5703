#include "maps/formats/world_file.h"

#include <stdlib.h>
#include <string.h>

#include "maps/base/array.h"
#include "maps/formats/legend.h"
#include "maps/formats/yaml.h"

/* In the order in which they are sent, so that `changes` can switch what the others add. */
static const struct section {
    const char *key, *verb;
} sections[] = {{"profiles", "profile"},
                {"areas", "area"},
                {"links", "link"},
                {"fences", "fence"},
                {"changes", NULL}};

typedef struct {
    const yard_reading *in;
    yard_yaml yaml;
    yard_world_file *world;
} reader;

static size_t line_of(const reader *file, const char *key)
{
    return yard_yaml_line(&file->yaml, key, NULL);
}

/* A value as it was typed, for the legend's own checks. The caller frees it. */
static char *text_of(const json_t *value)
{
    return json_is_string(value) ? strdup(json_string_value(value))
                                 : json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(10));
}

static bool set_entry(const reader *file, const char *key, const char *name, const json_t *value)
{
    char *text = text_of(value);
    bool ok = yard_got_memory(file->in, text) &&
              yard_legend_set(file->in, yard_yaml_line(&file->yaml, key, name),
                              yard_legend_key(key), name, text);
    free(text);
    return ok;
}

static bool add_object_layer(const reader *file, const char *key, const json_t *item)
{
    char *name = text_of(item);
    bool ok = yard_got_memory(file->in, name) && set_entry(file, key, name, json_true());
    free(name);
    return ok;
}

static bool read_legend_key(const reader *file, const char *key, json_t *value)
{
    if (!yard_key_has_names(yard_legend_key(key)))
        return set_entry(file, key, NULL, value);
    bool ok = true;
    if (yard_legend_key(key) == YARD_KEY_OBJECTS) {
        for (size_t i = 0; ok && i < json_array_size(value); i++)
            ok = add_object_layer(file, key, json_array_get(value, i));
        return json_is_array(value) ? ok : add_object_layer(file, key, value);
    }
    if (!json_is_object(value))
        return YARD_REFUSE(file->in, line_of(file, key),
                           "%s: expected lines of \"name: terrain\"; put a name with # in quotes",
                           key);
    for (void *at = json_object_iter(value); ok && at; at = json_object_iter_next(value, at))
        ok = set_entry(file, key, json_object_iter_key(at), json_object_iter_value(at));
    return ok;
}

static bool read_origin(const reader *file, json_t *value)
{
    json_int_t x;
    json_int_t y;
    if (json_unpack(value, "[II!]", &x, &y) != 0 || x != (int32_t)x || y != (int32_t)y)
        return YARD_REFUSE(file->in, line_of(file, "origin"), "origin: expected [x, y]");
    file->world->has_origin = true;
    file->world->origin = (yard_cell){(int32_t)x, (int32_t)y};
    return true;
}

static bool read_key(const reader *file, const char *key, json_t *value)
{
    if (yard_legend_key(key) < YARD_KEYS)
        return read_legend_key(file, key, value);
    if (strcmp(key, "origin") == 0)
        return read_origin(file, value);
    yard_listing known = {.text = "\"map\", \"origin\""};
    bool is_known = strcmp(key, "map") == 0;
    for (size_t i = 0; i < YARD_COUNT_OF(sections); i++) {
        is_known = is_known || strcmp(key, sections[i].key) == 0;
        yard_listing_add(&known, sections[i].key);
    }
    yard_legend_list_keys(&known);
    return is_known || YARD_REFUSE(file->in, line_of(file, key),
                                   "unknown key \"%.60s\"; a world file has %s", key, known.text);
}

/* `name` is NULL in a list, whose items name themselves. */
static bool add_change(const reader *file, const struct section *section, const char *name,
                       json_t *fields)
{
    if (!json_is_object(fields) && !(name && json_is_null(fields)))
        return YARD_REFUSE(file->in, yard_yaml_line(&file->yaml, section->key, name),
                           "%s: expected each to have lines of \"field: value\"", section->key);
    json_t *change = json_pack("{s:s*,s:s*}", "do", section->verb, "name", name);
    json_object_update_missing(change, fields);
    return yard_got_memory(file->in, json_array_append_new(file->world->changes, change) == 0);
}

static bool read_section(const reader *file, const struct section *section)
{
    json_t *items = json_object_get(file->yaml.root, section->key);
    if (items && !json_is_null(items) && !json_is_array(items) &&
        !(section->verb && json_is_object(items)))
        return YARD_REFUSE(file->in, line_of(file, section->key), "%s: expected a list%s",
                           section->key, section->verb ? ", or lines of \"name: fields\"" : "");
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(items); i++)
        ok = add_change(file, section, NULL, json_array_get(items, i));
    for (void *at = json_object_iter(items); ok && at; at = json_object_iter_next(items, at))
        ok = add_change(file, section, json_object_iter_key(at), json_object_iter_value(at));
    return ok;
}

static bool read_keys(const reader *file)
{
    json_t *root = file->yaml.root;
    bool ok = true;
    for (void *at = json_object_iter(root); ok && at; at = json_object_iter_next(root, at))
        ok = read_key(file, json_object_iter_key(at), json_object_iter_value(at));
    for (size_t i = 0; ok && i < YARD_COUNT_OF(sections); i++)
        ok = read_section(file, &sections[i]);
    if (!ok)
        return false;
    const char *name = json_string_value(json_object_get(root, "map"));
    file->world->map_line = line_of(file, "map");
    if (!name || !name[0])
        return YARD_REFUSE(file->in, file->world->map_line,
                           "a world file must name its map, as in \"map: town.tmx\"");
    file->world->map_path = yard_source_beside(file->in, name);
    return file->world->map_path != NULL;
}

bool yard_world_file_read(const yard_reading *in, const yard_source *source, yard_world_file *world)
{
    *world = (yard_world_file){.changes = json_array()};
    reader file = {.in = in, .world = world};
    bool ok = yard_yaml_read(in, source, &file.yaml) && read_keys(&file);
    yard_yaml_clear(&file.yaml);
    return ok;
}

void yard_world_file_clear(yard_world_file *world)
{
    free(world->map_path);
    json_decref(world->changes);
    *world = (yard_world_file){0};
}
