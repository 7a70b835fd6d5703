/* Formats that are recognised but not read. Each check refuses such a file by its format's name,
 * with a way to get a map out of it, and is true for all other files. */
#pragma once
#include "maps/formats/reading.h"
#include "maps/formats/yaml/document.h"

bool yard_foreign_check_bytes(const yard_reading *in, const char *bytes, size_t size);
bool yard_foreign_check_json(const yard_reading *in, const json_t *root);
bool yard_foreign_check_yaml(const yard_reading *in, const yard_yaml_node *root);
