#include "maps/formats/yaml/document.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <yaml.h>

enum {
    MAX_DEPTH = 16,        /* libyaml's time grows with the square of the nesting */
    MAX_ALIASED = 1 << 20, /* nodes and bytes of text that aliases may stand for, in all */
};

typedef struct {
    yard_yaml *document;
    const char *text;
    yaml_parser_t parser;
    yaml_event_t event;
    json_t *anchors; /* from a name to an index among the nodes */
    size_t aliased;  /* the weight of all the aliases so far */
} reader;

static const yard_yaml_node *read_node(reader *yaml, int depth);

/* Describes the fault and is false. */
#define REFUSE(yaml, line, ...)                                                                    \
    (snprintf((yaml)->document->fault, sizeof(yaml)->document->fault, __VA_ARGS__),                \
     (yaml)->document->fault_line = (line), false)

static size_t line_of(const reader *yaml)
{
    return yaml->event.start_mark.line + 1;
}

static bool require(reader *yaml, bool condition, const char *fault)
{
    return condition || REFUSE(yaml, line_of(yaml), "%s", fault);
}

static bool got_memory(reader *yaml, bool got)
{
    return require(yaml, got, "out of memory");
}

static bool advance(reader *yaml)
{
    yaml_event_delete(&yaml->event);
    const yaml_parser_t *parser = &yaml->parser;
    if (yaml_parser_parse(&yaml->parser, &yaml->event))
        return true;
    size_t line = parser->problem_mark.line + 1;
    for (size_t i = 0; parser->error == YAML_READER_ERROR && i < parser->problem_offset; i++)
        line += yaml->text[i] == '\n';
    return REFUSE(yaml, line, "not valid YAML: %s",
                  parser->problem ? parser->problem : "out of memory");
}

static bool read_scalar(reader *yaml, yard_yaml_node *node)
{
    size_t length = yaml->event.data.scalar.length;
    node->weight += length;
    node->is_plain = yaml->event.data.scalar.plain_implicit;
    node->text = strdup((const char *)yaml->event.data.scalar.value);
    return got_memory(yaml, node->text) &&
           require(yaml, strlen(node->text) == length, "text may not hold \\0");
}

static const yard_yaml_node *read_alias(reader *yaml)
{
    const char *name = (const char *)yaml->event.data.alias.anchor;
    const json_t *anchor = json_object_get(yaml->anchors, name);
    if (!anchor) {
        (void)REFUSE(yaml, line_of(yaml), "*%.60s has no anchor that ends before it", name);
        return NULL;
    }
    const yard_yaml_node *node = yaml->document->nodes.items[json_integer_value(anchor)];
    yaml->aliased += node->weight;
    return require(yaml, yaml->aliased <= MAX_ALIASED, "the aliases expand past the limit of 1 MiB")
               ? node
               : NULL;
}

/* A list or a mapping while it is read. */
typedef struct {
    yard_yaml_node *node;
    json_t *keys;                       /* the set of those that it has */
    YARD_ARRAY(yard_yaml_entry) merges; /* its entries with the key `<<` */
} collection;

static bool add_entry(reader *yaml, collection *open, yard_yaml_entry entry)
{
    return got_memory(
        yaml, (!entry.key || json_object_set_new(open->keys, entry.key->text, json_null()) == 0) &&
                  YARD_PUSH(open->node->entries, entry));
}

static bool read_entry(reader *yaml, int depth, collection *open)
{
    yard_yaml_entry entry = {0};
    if (open->node->kind == YARD_YAML_MAPPING) {
        entry.key = read_node(yaml, depth + 1);
        if (!entry.key || !require(yaml, entry.key->text, "a key must be plain text"))
            return false;
        if (json_object_get(open->keys, entry.key->text))
            return REFUSE(yaml, line_of(yaml), "%.60s: given twice", entry.key->text);
        open->node->weight += entry.key->weight;
    }
    entry.value = !entry.key || advance(yaml) ? read_node(yaml, depth + 1) : NULL;
    if (!entry.value)
        return false;
    open->node->weight += entry.value->weight;
    return entry.key && strcmp(entry.key->text, "<<") == 0
               ? got_memory(yaml, YARD_PUSH(open->merges, entry))
               : add_entry(yaml, open, entry);
}

/* Adds the keys that the mapping lacks, so the first of a list wins. */
static bool merge(reader *yaml, collection *mapping, yard_yaml_entry merged)
{
    bool is_list = merged.value->kind == YARD_YAML_LIST;
    for (size_t i = 0; i < (is_list ? merged.value->entries.count : 1); i++) {
        const yard_yaml_node *other = is_list ? merged.value->entries.items[i].value : merged.value;
        if (other->kind != YARD_YAML_MAPPING)
            return REFUSE(yaml, merged.key->line, "<< takes a mapping or a list of mappings");
        for (size_t j = 0; j < other->entries.count; j++) {
            yard_yaml_entry entry = other->entries.items[j];
            if (!json_object_get(mapping->keys, entry.key->text) &&
                !add_entry(yaml, mapping, entry))
                return false;
        }
    }
    return true;
}

static bool read_collection(reader *yaml, int depth, yard_yaml_node *node)
{
    collection open = {.node = node, .keys = json_object()};
    bool ok = advance(yaml);
    while (ok && yaml->event.type != YAML_MAPPING_END_EVENT &&
           yaml->event.type != YAML_SEQUENCE_END_EVENT)
        ok = read_entry(yaml, depth, &open) && advance(yaml);
    /* Of several `<<` keys, the last wins. */
    for (size_t i = open.merges.count; ok && i > 0; i--)
        ok = merge(yaml, &open, open.merges.items[i - 1]);
    json_decref(open.keys);
    free(open.merges.items);
    return ok;
}

/* Reads the node that the current event begins. NULL after describing the fault. */
static const yard_yaml_node *read_node(reader *yaml, int depth)
{
    const yaml_event_t *event = &yaml->event;
    if (!require(yaml, depth <= MAX_DEPTH, "nested too deeply"))
        return NULL;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(yaml);
    json_int_t index = (json_int_t)yaml->document->nodes.count;
    yard_yaml_node *node = malloc(sizeof *node);
    if (!got_memory(yaml, node && YARD_PUSH(yaml->document->nodes, node))) {
        free(node);
        return NULL;
    }
    bool is_scalar = event->type == YAML_SCALAR_EVENT;
    bool is_list = event->type == YAML_SEQUENCE_START_EVENT;
    *node = (yard_yaml_node){.line = line_of(yaml), .weight = 1};
    node->kind = is_scalar ? YARD_YAML_SCALAR : is_list ? YARD_YAML_LIST : YARD_YAML_MAPPING;
    const yaml_char_t *name = is_scalar ? event->data.scalar.anchor
                              : is_list ? event->data.sequence_start.anchor
                                        : event->data.mapping_start.anchor;
    char *anchor = name ? strdup((const char *)name) : NULL;
    bool ok = is_scalar ? read_scalar(yaml, node) : read_collection(yaml, depth, node);
    if (ok && anchor)
        json_object_set_new(yaml->anchors, anchor, json_integer(index));
    free(anchor);
    return ok ? node : NULL;
}

static bool read_stream(reader *yaml)
{
    const yard_yaml_node **root = &yaml->document->root;
    while (advance(yaml)) {
        yaml_event_type_t type = yaml->event.type;
        if (type == YAML_STREAM_END_EVENT)
            return true;
        if (type == YAML_STREAM_START_EVENT || type == YAML_DOCUMENT_START_EVENT ||
            type == YAML_DOCUMENT_END_EVENT)
            continue;
        if (!require(yaml, !*root, "there may be only one YAML document") ||
            !(*root = read_node(yaml, 0)))
            break;
    }
    return false;
}

bool yard_yaml_read(const void *text, size_t size, yard_yaml *document)
{
    *document = (yard_yaml){0};
    reader yaml = {.document = document, .text = text};
    if (!got_memory(&yaml, yaml_parser_initialize(&yaml.parser)))
        return false;
    yaml.anchors = json_object();
    yaml_parser_set_input_string(&yaml.parser, text, size);
    bool ok = read_stream(&yaml);
    json_decref(yaml.anchors);
    yaml_event_delete(&yaml.event);
    yaml_parser_delete(&yaml.parser);
    return ok;
}

void yard_yaml_clear(yard_yaml *document)
{
    for (size_t i = 0; i < document->nodes.count; i++) {
        yard_yaml_node *node = document->nodes.items[i];
        free(node->text);
        free(node->entries.items);
        free(node);
    }
    free(document->nodes.items);
    *document = (yard_yaml){0};
}

const yard_yaml_node *yard_yaml_find(const yard_yaml_node *mapping, const char *key)
{
    for (size_t i = 0; mapping && mapping->kind == YARD_YAML_MAPPING && i < mapping->entries.count;
         i++)
        if (strcmp(mapping->entries.items[i].key->text, key) == 0)
            return mapping->entries.items[i].value;
    return NULL;
}

bool yard_yaml_is_null(const yard_yaml_node *node)
{
    return !node || (node->is_plain && (!node->text[0] || strcmp(node->text, "~") == 0 ||
                                        strcasecmp(node->text, "null") == 0));
}

bool yard_yaml_is_truth(const yard_yaml_node *node, bool *truth)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; node->is_plain && i < YARD_COUNT_OF(words); i++) {
        *truth = i % 2 == 1;
        if (strcasecmp(node->text, words[i]) == 0)
            return true;
    }
    return false;
}
