/* The program's settings. A flag beats the environment, which beats the file, which beats the
 * default. pathyard.example.yaml says what each one means. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    char **items;
    size_t count;
} yard_strings;

typedef struct {
    char *name;
    char *file;      /* as it can be opened from the working directory */
    char *partition; /* NULL for every one that is served */
} yard_world_setting;

/* It owns all that it points to. Sizes are bytes and times milliseconds. */
typedef struct {
    char *redis;
    bool embedded;
    char *data_dir;
    uint64_t embedded_memory; /* 0 for a share of the machine's */
    yard_strings partitions;
    uint64_t threads;      /* 0 for as many as there are CPUs */
    char *http;            /* empty for off */
    char *inspector_token; /* empty for none */
    uint64_t log_level;    /* debug, info, warn, error */
    uint64_t cache_size, field_cache_size, unread_limit, checkpoint_after;
    uint64_t redis_timeout, lease, drain_time, reply_ttl;
    uint64_t max_attempts;
    yard_world_setting *worlds;
    size_t world_count;
} yard_settings;

typedef struct {
    const char *name; /* without the two dashes */
    const char *value;
} yard_flag;

typedef struct {
    const char *file;                       /* NULL for PATHYARD_CONFIG's, if that is set */
    char *(*environment)(const char *name); /* getenv, or a stand-in */
    const yard_flag *flags;
    size_t flag_count;
} yard_sources;

typedef struct {
    char text[1024]; /* says where, which setting, and what is wrong */
} yard_settings_error;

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
