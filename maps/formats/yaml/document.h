/* Reads one YAML document into a tree, for the settings file and for world files. Aliases and `<<`
 * are resolved. Scalars stay as they were typed, because only the key tells whether `no` or `007`
 * is a name. It needs nothing but maps/base, and any thread may call it. */
#pragma once
#include "maps/base/array.h"

typedef enum { YARD_YAML_SCALAR, YARD_YAML_LIST, YARD_YAML_MAPPING } yard_yaml_kind;

typedef struct yard_yaml_node yard_yaml_node;

typedef struct {
    const yard_yaml_node *key; /* a scalar that its mapping has once; NULL in a list */
    const yard_yaml_node *value;
} yard_yaml_entry;

struct yard_yaml_node {
    yard_yaml_kind kind;
    bool is_plain; /* a scalar with no quotes or tag, which may stand for a number or the like */
    size_t line;   /* from 1 */
    char *text;    /* NULL unless it is a scalar */
    size_t weight; /* its nodes and bytes of text, with aliases written out */
    YARD_ARRAY(yard_yaml_entry) entries; /* in the file's order, with merged keys last */
};

/* It owns its nodes. Clear it whether or not it was read. */
typedef struct {
    const yard_yaml_node *root; /* NULL if the text holds no document */
    YARD_ARRAY(yard_yaml_node *) nodes;
    size_t fault_line;
    char fault[160]; /* may quote the text, control characters included */
} yard_yaml;

/* The text is UTF-8, or UTF-16 with a byte order mark. */
bool yard_yaml_read(const void *text, size_t size, yard_yaml *document);
void yard_yaml_clear(yard_yaml *document);

/* The value of a key. NULL if the node is NULL, is no mapping or lacks the key. */
const yard_yaml_node *yard_yaml_find(const yard_yaml_node *mapping, const char *key);

/* Whether it is NULL, left empty, `~` or `null`. */
bool yard_yaml_is_null(const yard_yaml_node *node);

/* Whether it is true, yes, on, false, no or off, in any letter case; if so, sets *truth. */
bool yard_yaml_is_truth(const yard_yaml_node *node, bool *truth);
