#include "config/settings.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/file.h"
#include "config/table.h"

enum { PLACE_SIZE = 64 };

bool yard_settings_flag(size_t index, yard_flag_help *help)
{
    const yard_setting *setting = &yard_setting_table[index];
    if (setting->kind == YARD_SETTING_WORLDS)
        return false;
    *help = (yard_flag_help){.argument = setting->argument,
                             .summary = setting->summary,
                             .default_value = setting->default_value};
    /* A list's flag is given once for each name, so it is singular. */
    size_t length = strlen(setting->key) - (setting->kind == YARD_SETTING_NAMES);
    for (size_t i = 0; i < length; i++)
        help->name[i] = (char)(setting->key[i] == '_' ? '-' : setting->key[i]);
    return true;
}

/* The first value from a source replaces a list; later ones add to it. */
static bool assign(yard_settings *settings, const yard_setting *setting, bool is_first,
                   const char *text, const char *place, yard_settings_error *error)
{
    if (is_first && setting->kind == YARD_SETTING_NAMES)
        yard_strings_clear(yard_setting_in(settings, setting));
    return yard_setting_assign(settings, setting, text, place, error);
}

static bool read_environment(const yard_sources *sources, const yard_setting *setting,
                             yard_settings *settings, yard_settings_error *error)
{
    char name[PLACE_SIZE];
    snprintf(name, sizeof name, "PATHYARD_%s", setting->key);
    for (char *letter = name; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    const char *text = sources->environment(name);
    return !text || !text[0] || assign(settings, setting, true, text, name, error);
}

static bool read_flags(const yard_sources *sources, const yard_setting *setting, const char *name,
                       yard_settings *settings, yard_settings_error *error)
{
    char place[PLACE_SIZE];
    snprintf(place, sizeof place, "--%s", name);
    bool is_first = true;
    for (size_t i = 0; i < sources->flag_count; i++) {
        if (strcmp(sources->flags[i].name, name) != 0)
            continue;
        if (!assign(settings, setting, is_first, sources->flags[i].value, place, error))
            return false;
        is_first = false;
    }
    return true;
}

const char *yard_sources_flag(const yard_sources *sources, const char *name)
{
    for (size_t i = sources->flag_count; i-- > 0;)
        if (strcmp(sources->flags[i].name, name) == 0)
            return sources->flags[i].value;
    return NULL;
}

bool yard_settings_load(const yard_sources *sources, yard_settings *settings,
                        yard_settings_error *error)
{
    *settings = (yard_settings){0};
    for (const yard_setting *setting = yard_setting_table; setting->default_value; setting++)
        if (!yard_setting_assign(settings, setting, setting->default_value, setting->key, error))
            return false;
    const char *file = sources->file ? sources->file : sources->environment("PATHYARD_CONFIG");
    if (file && (sources->file || file[0]) && !yard_settings_read_file(file, settings, error))
        return false;
    yard_flag_help flag;
    for (size_t i = 0; yard_settings_flag(i, &flag); i++)
        if (!read_environment(sources, &yard_setting_table[i], settings, error) ||
            !read_flags(sources, &yard_setting_table[i], flag.name, settings, error))
            return false;
    /* A flag that names a Redis also beats an `embedded` from further down. */
    if (!yard_sources_flag(sources, "redis"))
        return true;
    if (yard_sources_flag(sources, "embedded") && settings->embedded)
        return yard_settings_refuse(error, "--embedded", "give it or --redis, not both");
    settings->embedded = false;
    return true;
}

void yard_settings_clear(yard_settings *settings)
{
    free(settings->redis);
    free(settings->data_dir);
    free(settings->http);
    free(settings->inspector_token);
    yard_strings_clear(&settings->partitions);
    for (size_t i = 0; i < settings->world_count; i++) {
        free(settings->worlds[i].name);
        free(settings->worlds[i].file);
        free(settings->worlds[i].partition);
    }
    free(settings->worlds);
    *settings = (yard_settings){0};
}

static bool same_names(const yard_strings *a, const yard_strings *b)
{
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same = strcmp(a->items[i], b->items[i]) == 0;
    return same;
}

static bool same_world(const yard_world_setting *a, const yard_world_setting *b)
{
    return strcmp(a->name, b->name) == 0 && strcmp(a->file, b->file) == 0 &&
           strcmp(a->partition ? a->partition : "", b->partition ? b->partition : "") == 0;
}

static bool same_worlds(const yard_settings *a, const yard_settings *b)
{
    bool same = a->world_count == b->world_count;
    for (size_t i = 0; same && i < a->world_count; i++)
        same = same_world(&a->worlds[i], &b->worlds[i]);
    return same;
}

static bool same_value(const yard_setting *setting, const yard_settings *a, const yard_settings *b)
{
    const void *first = yard_setting_in(a, setting);
    const void *second = yard_setting_in(b, setting);
    switch (setting->kind) {
    case YARD_SETTING_TEXT:
    case YARD_SETTING_PATH:
        return strcmp(*(char *const *)first, *(char *const *)second) == 0;
    case YARD_SETTING_SWITCH:
        return *(const bool *)first == *(const bool *)second;
    case YARD_SETTING_NAMES:
        return same_names(first, second);
    case YARD_SETTING_WORLDS:
        return same_worlds(a, b);
    default:
        return *(const uint64_t *)first == *(const uint64_t *)second;
    }
}

const char *yard_settings_needing_restart(const yard_settings *a, const yard_settings *b)
{
    for (const yard_setting *setting = yard_setting_table; setting->key; setting++)
        if (!setting->reloads && !same_value(setting, a, b))
            return setting->key;
    return NULL;
}
