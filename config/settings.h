/* The program's settings. A flag beats the environment, which beats the file, which beats the
 * default. pathyard.example.yaml says what each one means. */
#pragma once
#include "config/values.h"
#include "maps/formats/types.h"

typedef struct {
    const char *file;                       /* NULL for PATHYARD_CONFIG's, if that is set */
    char *(*environment)(const char *name); /* getenv, or a stand-in */
    const yard_flag *flags;
    size_t flag_count;
} yard_sources;

/* The last value given, or NULL. */
const char *yard_sources_flag(const yard_sources *sources, const char *name);

/* Clear the settings afterwards whether or not this succeeds. */
bool yard_settings_load(const yard_sources *sources, yard_settings *settings,
                        yard_settings_error *error);
void yard_settings_clear(yard_settings *settings);

/* The key of a setting that differs and that a running worker cannot change, or NULL. */
const char *yard_settings_needing_restart(const yard_settings *a, const yard_settings *b);

typedef struct {
    char name[32];
    const char *argument; /* such as "SIZE"; NULL if the flag takes none */
    const char *summary, *default_value;
} yard_flag_help;

/* The flags that are settings, from 0. False past the last. */
bool yard_settings_flag(size_t index, yard_flag_help *help);
