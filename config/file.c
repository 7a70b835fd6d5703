#include "config/file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "config/nearest.h"
#include "config/table.h"

/* libyaml's time grows with the square of the nesting, and no setting needs more than this. */
enum { DEEPEST = 8 };

typedef struct {
    const char *path;
    yaml_document_t document;
    yard_settings *settings;
    yard_settings_error *error;
} reader;

typedef struct {
    char text[600];
} place;

static place place_at(const reader *in, yaml_mark_t mark, const char *key)
{
    place where;
    snprintf(where.text, sizeof where.text, "%.500s:%zu%s%.60s", in->path, mark.line + 1,
             key ? ": " : "", key ? key : "");
    return where;
}

static yaml_node_t *node_at(reader *in, int index)
{
    return yaml_document_get_node(&in->document, index);
}

/* NULL unless it is one piece of text with no NUL in it. */
static const char *text_of(const yaml_node_t *node)
{
    if (node->type != YAML_SCALAR_NODE)
        return NULL;
    const char *text = (const char *)node->data.scalar.value;
    return strlen(text) == node->data.scalar.length ? text : NULL;
}

static bool is_null(const yaml_node_t *node)
{
    const char *text = text_of(node);
    return text && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           (!text[0] || strcmp(text, "~") == 0 || strcmp(text, "null") == 0);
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

/* Finds a key among `known`, which ends with NULL. `seen` has a bit for each one met so far. */
static bool find_key(reader *in, const yaml_node_t *node, const char *const *known, uint64_t *seen,
                     size_t *index)
{
    const char *key = text_of(node) ? text_of(node) : "";
    place where = place_at(in, node->start_mark, key);
    yard_nearest nearest = {.typed = key};
    for (*index = 0; known[*index] && strcmp(known[*index], key) != 0; ++*index)
        yard_nearest_offer(&nearest, known[*index]);
    if (!known[*index])
        return yard_settings_refuse(in->error, where.text, "unknown key; did you mean \"%s\"?",
                                    nearest.best);
    bool is_repeat = *seen >> *index & 1;
    *seen |= UINT64_C(1) << *index;
    return !is_repeat || yard_settings_refuse(in->error, where.text, "given twice");
}

static bool read_world(reader *in, const yaml_node_t *node, yard_world_setting *world)
{
    static const char *const keys[] = {"name", "file", "partition", NULL};
    char **const values[] = {&world->name, &world->file, &world->partition};
    uint64_t seen = 0;
    bool is_mapping = node->type == YAML_MAPPING_NODE;
    for (const yaml_node_pair_t *pair = is_mapping ? node->data.mapping.pairs.start : NULL;
         pair && pair < node->data.mapping.pairs.top; pair++) {
        size_t index;
        if (!find_key(in, node_at(in, pair->key), keys, &seen, &index))
            return false;
        const yaml_node_t *value = node_at(in, pair->value);
        place where = place_at(in, value->start_mark, keys[index]);
        const char *text = text_of(value);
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
           yard_settings_refuse(in->error, place_at(in, node->start_mark, "worlds").text,
                                "each needs a name and a file");
}

static bool read_worlds(reader *in, const yaml_node_t *list, const char *where)
{
    if (list->type != YAML_SEQUENCE_NODE)
        return yard_settings_refuse(in->error, where, "expected a list");
    const yaml_node_item_t *items = list->data.sequence.items.start;
    size_t count = (size_t)(list->data.sequence.items.top - items);
    in->settings->worlds = calloc(count + 1, sizeof *in->settings->worlds);
    if (!in->settings->worlds)
        return yard_settings_refuse(in->error, where, "out of memory");
    in->settings->world_count = count;
    for (size_t i = 0; i < count; i++)
        if (!read_world(in, node_at(in, items[i]), &in->settings->worlds[i]))
            return false;
    return true;
}

static bool read_scalar(reader *in, const yard_setting *setting, const yaml_node_t *node)
{
    place where = place_at(in, node->start_mark, setting->key);
    const char *text = text_of(node);
    if (!text)
        return yard_settings_refuse(in->error, where.text, "expected one value");
    char *path = setting->kind == YARD_SETTING_PATH ? beside_file(in, text) : NULL;
    bool ok = yard_setting_assign(in->settings, setting, path ? path : text, where.text, in->error);
    free(path);
    return ok;
}

static bool read_setting(reader *in, const yard_setting *setting, const yaml_node_t *node)
{
    place where = place_at(in, node->start_mark, setting->key);
    if (is_null(node))
        return true;
    if (setting->kind == YARD_SETTING_WORLDS)
        return read_worlds(in, node, where.text);
    if (setting->kind != YARD_SETTING_NAMES)
        return read_scalar(in, setting, node);
    yard_strings *names = yard_setting_in(in->settings, setting);
    yard_strings_clear(names);
    if (node->type != YAML_SEQUENCE_NODE)
        return read_scalar(in, setting, node);
    for (const yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top; item++)
        if (!read_scalar(in, setting, node_at(in, *item)))
            return false;
    return names->count > 0 || yard_settings_refuse(in->error, where.text, "expected at least one");
}

static bool read_document(reader *in)
{
    const yaml_node_t *root = yaml_document_get_root_node(&in->document);
    if (!root || is_null(root))
        return true;
    if (root->type != YAML_MAPPING_NODE)
        return yard_settings_refuse(in->error, place_at(in, root->start_mark, NULL).text,
                                    "expected lines of \"key: value\"");
    const char *keys[64] = {0};
    for (size_t i = 0; yard_setting_table[i].key; i++)
        keys[i] = yard_setting_table[i].key;
    uint64_t seen = 0;
    for (const yaml_node_pair_t *pair = root->data.mapping.pairs.start;
         pair < root->data.mapping.pairs.top; pair++) {
        size_t index;
        if (!find_key(in, node_at(in, pair->key), keys, &seen, &index) ||
            !read_setting(in, &yard_setting_table[index], node_at(in, pair->value)))
            return false;
    }
    return true;
}

static bool refuse_syntax(const reader *in, const yaml_parser_t *parser, const unsigned char *text)
{
    yaml_mark_t mark = parser->problem_mark;
    for (size_t i = 0; parser->error == YAML_READER_ERROR && i < parser->problem_offset; i++)
        mark.line += text[i] == '\n';
    return yard_settings_refuse(in->error, place_at(in, mark, NULL).text, "not valid YAML: %s",
                                parser->problem ? parser->problem : "out of memory");
}

static bool check_shape(reader *in, yaml_parser_t *parser, const unsigned char *text)
{
    int depth = 0;
    int documents = 0;
    for (yaml_event_type_t type = YAML_NO_EVENT; type != YAML_STREAM_END_EVENT;) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event))
            return refuse_syntax(in, parser, text);
        type = event.type;
        yaml_mark_t mark = event.start_mark;
        yaml_event_delete(&event);
        documents += type == YAML_DOCUMENT_START_EVENT;
        depth += type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
        depth -= type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT;
        if (depth > DEEPEST || documents > 1)
            return yard_settings_refuse(in->error, place_at(in, mark, NULL).text, "%s",
                                        documents > 1 ? "there may be only one YAML document"
                                                      : "nested too deeply");
    }
    return true;
}

static bool load_and_read(reader *in, yaml_parser_t *parser, const unsigned char *text)
{
    if (!yaml_parser_load(parser, &in->document))
        return refuse_syntax(in, parser, text);
    bool ok = read_document(in);
    yaml_document_delete(&in->document);
    return ok;
}

bool yard_settings_read_text(const char *path, const unsigned char *text, size_t size,
                             yard_settings *settings, yard_settings_error *error)
{
    reader in = {.path = path, .settings = settings, .error = error};
    bool ok = true;
    for (int pass = 0; ok && pass < 2; pass++) {
        yaml_parser_t parser;
        if (!yaml_parser_initialize(&parser))
            return yard_settings_refuse(error, path, "out of memory");
        yaml_parser_set_input_string(&parser, text, size);
        ok = pass == 0 ? check_shape(&in, &parser, text) : load_and_read(&in, &parser, text);
        yaml_parser_delete(&parser);
    }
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
