/* Reads one YAML document as JSON. Keys stay text, and aliases and `<<` are resolved. */
#pragma once
#include "maps/formats/source.h"

/* Clear it whether or not it was read. */
typedef struct {
    json_t *root;
    json_t *lines;
} yard_yaml;

bool yard_yaml_read(const yard_reading *in, const yard_source *source, yard_yaml *document);
void yard_yaml_clear(yard_yaml *document);

/* Of a key of the root, or with `name`, of that key within it. */
size_t yard_yaml_line(const yard_yaml *document, const char *key, const char *name);
