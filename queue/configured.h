/* The worlds that workers' settings name. Redis records which file each was last made from, which
 * files that one replaced, and which workers have it. A file is known by a hash of its request. */
#pragma once
#include "queue/registration.h"

typedef struct {
    const char *world, *file;
} yard_configured;

/* In the order of preload.lua. */
typedef enum {
    YARD_FILE_CURRENT,
    YARD_FILE_UNRECORDED, /* no file is recorded for the world */
    YARD_FILE_NEW,
    YARD_FILE_REPLACED,  /* by one that no live worker has */
    YARD_FILE_OUTRANKED, /* replaced by one that a live worker has */
} yard_file_status;

typedef struct {
    yard_file_status status;
    yard_id created; /* the last edit that made the world from a file, if any did */
    bool has_worker_of_level_1;
} yard_configured_state;

/* Also records that this worker has the file, if it is the current one. */
bool yard_configured_look(yard_connection *connection, const yard_registration *registration,
                          yard_configured configured, yard_configured_state *state);

typedef struct {
    yard_id seen;          /* nothing is done if the world was made from a file after this edit */
    yard_bytes body, data; /* of the `world.create`; empty only to record the file */
    const char *fork;      /* the body of an edit to put before that, or NULL */
    const char *lost;      /* with `fork`: the rest of a record of loss, after its version */
} yard_configured_change;

/* Makes the file the current one. Sets *created to the `world.create`, if one was added. */
bool yard_configured_set(yard_connection *connection, const yard_registration *registration,
                         yard_configured configured, const yard_configured_change *change,
                         yard_id *created);
