#include "config/file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/nearest.h"
#include "config/table.h"
#include "maps/formats/yaml/document.h"

typedef struct {
    const char *path;
    yard_settings *settings;
    yard_settings_error *error;
} reader;

typedef struct {
    char text[600];
} place;

static place place_at(const reader *in, size_t line, const char *key)
{
    place where;
    snprintf(where.text, sizeof where.text, "%.500s:%zu%s%.60s", in->path, line, key ? ": " : "",
             key ? key : "");
    return where;
}

/* The caller frees it. */
static char *beside_file(const reader *in, const char *path)
{
    const char *slash = path[0] == '/' ? NULL : strrchr(in->path, '/');
    char *joined;
    return asprintf(&joined, "%.*s%s", slash ? (int)(slash - in->path + 1) : 0, in->path, path) < 0
               ? NULL
               : joined;
}

/* Finds a key among `known`, which ends with NULL. */
static bool find_key(const reader *in, const yard_yaml_node *key, const char *const *known,
                     size_t *index)
{
    yard_nearest nearest = {.typed = key->text};
    for (*index = 0; known[*index] && strcmp(known[*index], key->text) != 0; ++*index)
        yard_nearest_offer(&nearest, known[*index]);
    if (known[*index])
        return true;
    yard_settings_refuse(in->error, place_at(in, key->line, key->text).text,
                         "unknown key; did you mean \"%s\"?", nearest.best);
    return false;
}

static bool read_world(const reader *in, const yard_yaml_node *node, yard_world_setting *world)
{
    static const char *const keys[] = {"name", "file", "partition", NULL};
    char **const values[] = {&world->name, &world->file, &world->partition, NULL};
    for (size_t i = 0; node->kind == YARD_YAML_MAPPING && i < node->entries.count; i++) {
        yard_yaml_entry entry = node->entries.items[i];
        size_t index;
        if (!find_key(in, entry.key, keys, &index))
            return false;
        place where = place_at(in, entry.value->line, keys[index]);
        const char *text = entry.value->text;
        bool is_file = values[index] == &world->file;
        if (!text || !text[0])
            return yard_settings_refuse(in->error, where.text, "expected one value");
        if (!is_file && !yard_setting_check_name(text, where.text, in->error))
            return false;
        *values[index] = is_file ? beside_file(in, text) : strdup(text);
        if (!*values[index])
            return yard_settings_refuse(in->error, where.text, "out of memory");
    }
    return (world->name && world->file) ||
           yard_settings_refuse(in->error, place_at(in, node->line, "worlds").text,
                                "each needs a name and a file");
}

static bool read_worlds(const reader *in, const yard_yaml_node *list, const char *where)
{
    if (list->kind != YARD_YAML_LIST)
        return yard_settings_refuse(in->error, where, "expected a list");
    size_t count = list->entries.count;
    in->settings->worlds = calloc(count + 1, sizeof *in->settings->worlds);
    if (!in->settings->worlds)
        return yard_settings_refuse(in->error, where, "out of memory");
    in->settings->world_count = count;
    for (size_t i = 0; i < count; i++)
        if (!read_world(in, list->entries.items[i].value, &in->settings->worlds[i]))
            return false;
    return true;
}

static bool read_scalar(const reader *in, const yard_setting *setting, const yard_yaml_node *node)
{
    place where = place_at(in, node->line, setting->key);
    const char *text = node->text;
    if (!text)
        return yard_settings_refuse(in->error, where.text, "expected one value");
    char *path = setting->kind == YARD_SETTING_PATH ? beside_file(in, text) : NULL;
    bool ok = yard_setting_assign(in->settings, setting, path ? path : text, where.text, in->error);
    free(path);
    return ok;
}

static bool read_setting(const reader *in, const yard_setting *setting, const yard_yaml_node *node)
{
    place where = place_at(in, node->line, setting->key);
    if (yard_yaml_is_null(node))
        return true;
    if (setting->kind == YARD_SETTING_WORLDS)
        return read_worlds(in, node, where.text);
    if (setting->kind != YARD_SETTING_NAMES)
        return read_scalar(in, setting, node);
    yard_strings *names = yard_setting_in(in->settings, setting);
    yard_strings_clear(names);
    if (node->kind != YARD_YAML_LIST)
        return read_scalar(in, setting, node);
    for (size_t i = 0; i < node->entries.count; i++)
        if (!read_scalar(in, setting, node->entries.items[i].value))
            return false;
    return names->count > 0 || yard_settings_refuse(in->error, where.text, "expected at least one");
}

static bool read_root(const reader *in, const yard_yaml_node *root)
{
    if (yard_yaml_is_null(root))
        return true;
    if (root->kind != YARD_YAML_MAPPING)
        return yard_settings_refuse(in->error, place_at(in, root->line, NULL).text,
                                    "expected lines of \"key: value\"");
    const char *keys[64] = {0};
    for (size_t i = 0; yard_setting_table[i].key; i++)
        keys[i] = yard_setting_table[i].key;
    for (size_t i = 0; i < root->entries.count; i++) {
        yard_yaml_entry entry = root->entries.items[i];
        size_t index;
        if (!find_key(in, entry.key, keys, &index) ||
            !read_setting(in, &yard_setting_table[index], entry.value))
            return false;
    }
    return true;
}

bool yard_settings_read_text(const char *path, const unsigned char *text, size_t size,
                             yard_settings *settings, yard_settings_error *error)
{
    const reader in = {.path = path, .settings = settings, .error = error};
    yard_yaml yaml;
    bool ok = yard_yaml_read(text, size, &yaml)
                  ? read_root(&in, yaml.root)
                  : yard_settings_refuse(error, place_at(&in, yaml.fault_line, NULL).text, "%s",
                                         yaml.fault);
    yard_yaml_clear(&yaml);
    return ok;
}

bool yard_settings_read_file(const char *path, yard_settings *settings, yard_settings_error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return yard_settings_refuse(error, path, "cannot open it: %s", strerror(errno));
    unsigned char *text = malloc(YARD_MAX_SETTINGS_BYTES + 1);
    size_t size = text ? fread(text, 1, YARD_MAX_SETTINGS_BYTES + 1, file) : 0;
    bool ok;
    if (!text || ferror(file))
        ok = yard_settings_refuse(error, path, "cannot read it: %s", strerror(errno));
    else if (size > YARD_MAX_SETTINGS_BYTES)
        ok = yard_settings_refuse(error, path, "it is over the limit of 1 MiB");
    else
        ok = yard_settings_read_text(path, text, size, settings, error);
    free(text);
    fclose(file);
    return ok;
}
