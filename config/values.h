/* The values of the program's settings. table.c has a row for each. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "maps/base/array.h"

/* The value `auto`, which a setting takes if that is its default. */
#define YARD_AUTO UINT64_MAX

typedef YARD_ARRAY(char *) yard_strings;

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
    uint64_t threads;                                    /* 0 for as many as there are CPUs */
    char *http;                                          /* empty for off */
    char *inspector_token;                               /* empty for none */
    uint64_t log_level;                                  /* debug, info, warn, error */
    uint64_t memory_limit, cache_size, field_cache_size; /* or YARD_AUTO */
    uint64_t unread_limit, checkpoint_after;
    uint64_t redis_timeout, lease, drain_time, reply_ttl, slow_job;
    uint64_t max_attempts;
    yard_world_setting *worlds;
    size_t world_count;
} yard_settings;

typedef struct {
    char text[1024]; /* says where, which setting, and what is wrong */
} yard_settings_error;
