/* An edit in typed form, and the option tables that read one from JSON. Reading looks at nothing
 * but the entry and the partition's limits. */
#pragma once
#include "workers/protocol/changes.h"
#include "workers/replica/limits.h"

typedef enum {
    YARD_WORLD_CREATE,
    YARD_WORLD_FORK,
    YARD_WORLD_EDIT,
    YARD_WORLD_DELETE,
    YARD_PARTITION_CONFIGURE,
    YARD_PARTITION_RESTORE,
    YARD_WORLD_IMPORT,
} yard_edit_op;

/* The members are the protocol's fields, with their defaults where those are absent. Start from
 * zeros and the partition's limits, and clear `changes` afterwards. */
typedef struct {
    yard_edit_op op;
    yard_limits limits; /* `partition.configure` overwrites those that it sets */
    const char *once;   /* borrowed from the body */
    yard_name world, from, upload;
    yard_changes changes;
    yard_id if_version;
    yard_rect bounds;
    int32_t floors; /* 0 means 1 */
    bool has_heights, has_up, is_z_up;
    yard_grid grid;
    yard_frame frame;
    int64_t ttl_ms, offset;
    uint8_t fill;
    bool has_if_version, has_fill, is_in_world, replace, accept_loss, more;
} yard_edit_request;

/* A yard_table_list, by yard_edit_op. */
const yard_option_table *yard_edit_table(size_t number);

/* `data` is the entry's. */
bool yard_edit_request_read(const yard_json *body, yard_bytes data, yard_edit_request *request);

/* For a `world.create` that has no body: checks its bounds as reading would have, and gives it a
 * name and the changes of a map file, which may be NULL. */
bool yard_edit_request_complete(yard_edit_request *request, const char *world, json_t *changes,
                                yard_fault *fault);
