/* The YAML file. */
#pragma once
#include "config/values.h"

enum { YARD_MAX_SETTINGS_BYTES = 1 << 20 };

/* Both overwrite the settings that the YAML has. `path` names the text in errors, and relative
 * paths in it start from that file's folder. */
bool yard_settings_read_file(const char *path, yard_settings *settings, yard_settings_error *error);
bool yard_settings_read_text(const char *path, const unsigned char *text, size_t size,
                             yard_settings *settings, yard_settings_error *error);
