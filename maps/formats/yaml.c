#include "maps/formats/yaml.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

enum {
    DEEPEST = 16,           /* libyaml's time grows with the square of the nesting */
    MOST_ALIASED = 1 << 20, /* nodes and bytes of text that aliases may stand for, in all */
};

typedef struct {
    const yard_reading *in;
    const yard_source *source;
    yaml_parser_t parser;
    yaml_event_t event;
    json_t *anchors; /* from a name to [value, weight] */
    size_t weight;   /* nodes and bytes of text so far, with aliases written out */
    size_t aliased;
} reader;

static bool read_node(reader *yaml, int depth, json_t *lines, json_t **node);

static size_t line_of(const reader *yaml)
{
    return yaml->event.start_mark.line + 1;
}

static bool advance(reader *yaml)
{
    yaml_event_delete(&yaml->event);
    const yaml_parser_t *parser = &yaml->parser;
    if (yaml_parser_parse(&yaml->parser, &yaml->event))
        return true;
    size_t line = parser->problem_mark.line + 1;
    for (size_t i = 0; parser->error == YAML_READER_ERROR && i < parser->problem_offset; i++)
        line += yaml->source->text[i] == '\n';
    return YARD_REFUSE(yaml->in, line, "not valid YAML: %s",
                       parser->problem ? parser->problem : "out of memory");
}

static const char *scalar_text(const reader *yaml)
{
    return (const char *)yaml->event.data.scalar.value;
}

static bool read_scalar(reader *yaml, json_t **node)
{
    const char *text = scalar_text(yaml);
    yaml->weight += yaml->event.data.scalar.length;
    if (!yaml->event.data.scalar.plain_implicit)
        *node = json_string(text);
    else if (!text[0] || strcmp(text, "~") == 0 || strcmp(text, "null") == 0)
        *node = json_null();
    else
        *node = yard_json_scalar(text);
    return yard_got_memory(yaml->in, *node);
}

static bool read_alias(reader *yaml, json_t **node)
{
    const char *name = (const char *)yaml->event.data.alias.anchor;
    const json_t *anchor = json_object_get(yaml->anchors, name);
    if (!anchor)
        return YARD_REFUSE(yaml->in, line_of(yaml), "*%.60s has no anchor that ends before it",
                           name);
    size_t weight = (size_t)json_integer_value(json_array_get(anchor, 1));
    yaml->weight += weight;
    yaml->aliased += weight;
    *node = json_incref(json_array_get(anchor, 0));
    return yaml->aliased <= MOST_ALIASED ||
           YARD_REFUSE(yaml->in, line_of(yaml), "the aliases expand past the limit of 1 MiB");
}

static bool read_sequence(reader *yaml, int depth, json_t *list)
{
    while (advance(yaml)) {
        if (yaml->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        json_t *item = NULL;
        bool ok = read_node(yaml, depth + 1, NULL, &item) &&
                  yard_got_memory(yaml->in, json_array_append(list, item) == 0);
        json_decref(item);
        if (!ok)
            break;
    }
    return false;
}

/* `lines`, unless NULL, gets [line, lines within] for the key. `merged` gathers what `<<` names. */
static bool read_pair(reader *yaml, int depth, json_t *lines, json_t *mapping, json_t *merged)
{
    size_t line = line_of(yaml);
    if (yaml->event.type != YAML_SCALAR_EVENT)
        return YARD_REFUSE(yaml->in, line, "a key must be plain text");
    if (json_object_get(mapping, scalar_text(yaml)))
        return YARD_REFUSE(yaml->in, line, "\"%.60s\" is given twice", scalar_text(yaml));
    yaml->weight += yaml->event.data.scalar.length;
    char *key = strdup(scalar_text(yaml));
    json_t *within = lines && depth == 0 ? json_object() : NULL;
    json_t *value = NULL;
    bool ok = yard_got_memory(yaml->in, key) && advance(yaml) &&
              read_node(yaml, depth + 1, within, &value);
    if (ok && strcmp(key, "<<") == 0)
        ok = json_object_update(merged, value) == 0 ||
             YARD_REFUSE(yaml->in, line, "<< takes one mapping");
    else if (ok)
        ok = yard_got_memory(yaml->in, json_object_set(mapping, key, value) == 0);
    if (ok && lines)
        json_object_set_new(lines, key, json_pack("[I,O?]", (json_int_t)line, within));
    json_decref(within);
    json_decref(value);
    free(key);
    return ok;
}

static bool read_mapping(reader *yaml, int depth, json_t *lines, json_t *mapping)
{
    json_t *merged = json_object();
    bool ok = advance(yaml);
    while (ok && yaml->event.type != YAML_MAPPING_END_EVENT)
        ok = read_pair(yaml, depth, lines, mapping, merged) && advance(yaml);
    ok = ok && yard_got_memory(yaml->in, json_object_update_missing(mapping, merged) == 0);
    json_decref(merged);
    return ok;
}

/* Reads the node that the current event begins. Release *node even on failure. */
static bool read_node(reader *yaml, int depth, json_t *lines, json_t **node)
{
    const yaml_event_t *event = &yaml->event;
    if (depth > DEEPEST)
        return YARD_REFUSE(yaml->in, line_of(yaml), "nested too deeply");
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(yaml, node);
    bool is_scalar = event->type == YAML_SCALAR_EVENT;
    bool is_list = event->type == YAML_SEQUENCE_START_EVENT;
    const yaml_char_t *name = is_scalar ? event->data.scalar.anchor
                              : is_list ? event->data.sequence_start.anchor
                                        : event->data.mapping_start.anchor;
    char *anchor = name ? strdup((const char *)name) : NULL;
    size_t weight_before = yaml->weight++;
    if (!is_scalar)
        *node = is_list ? json_array() : json_object();
    bool ok = is_scalar ? read_scalar(yaml, node)
              : is_list ? read_sequence(yaml, depth, *node)
                        : read_mapping(yaml, depth, lines, *node);
    if (ok && anchor)
        json_object_set_new(yaml->anchors, anchor,
                            json_pack("[O,I]", *node, (json_int_t)(yaml->weight - weight_before)));
    free(anchor);
    return ok;
}

static bool pass_markers(reader *yaml)
{
    bool ok = advance(yaml);
    while (ok && (yaml->event.type == YAML_STREAM_START_EVENT ||
                  yaml->event.type == YAML_DOCUMENT_START_EVENT ||
                  yaml->event.type == YAML_DOCUMENT_END_EVENT))
        ok = advance(yaml);
    return ok;
}

static bool read_document(reader *yaml, yard_yaml *document)
{
    if (!pass_markers(yaml))
        return false;
    if (yaml->event.type == YAML_STREAM_END_EVENT)
        return true;
    return read_node(yaml, 0, document->lines, &document->root) && pass_markers(yaml) &&
           (yaml->event.type == YAML_STREAM_END_EVENT ||
            YARD_REFUSE(yaml->in, line_of(yaml), "there may be only one YAML document"));
}

bool yard_yaml_read(const yard_reading *in, const yard_source *source, yard_yaml *document)
{
    *document = (yard_yaml){.lines = json_object()};
    reader yaml = {.in = in, .source = source};
    if (!yard_got_memory(in, yaml_parser_initialize(&yaml.parser)))
        return false;
    yaml.anchors = json_object();
    yaml_parser_set_input_string(&yaml.parser, (const unsigned char *)source->text, source->size);
    bool ok = read_document(&yaml, document);
    json_decref(yaml.anchors);
    yaml_event_delete(&yaml.event);
    yaml_parser_delete(&yaml.parser);
    return ok;
}

void yard_yaml_clear(yard_yaml *document)
{
    json_decref(document->root);
    json_decref(document->lines);
    *document = (yard_yaml){0};
}

size_t yard_yaml_line(const yard_yaml *document, const char *key, const char *name)
{
    const json_t *outer = json_object_get(document->lines, key);
    const json_t *inner = name ? json_object_get(json_array_get(outer, 1), name) : NULL;
    return outer ? (size_t)json_integer_value(json_array_get(inner ? inner : outer, 0)) : 1;
}
