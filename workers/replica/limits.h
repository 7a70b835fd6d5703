/* What every worker of a partition must agree on. `partition.configure` sets it. */
#pragma once
#include "workers/protocol/options.h"
#include "workers/protocol/text.h"

enum {
    YARD_FEATURE_LEVEL = 2, /* the highest that this release can serve; 2 follows verdicts */
    YARD_MAX_EDIT_BYTES = 256 << 20,
};

typedef struct {
    int64_t level;
    int64_t max_worlds, max_side;
    int64_t max_edit_bytes, max_changes;
    int64_t history_ms;    /* how long old versions and `once` tokens are kept */
    int64_t history_bytes; /* old versions go sooner if they would take more than about this */
    int64_t field_bytes, field_ttl_ms; /* of the flow fields stored in Redis */
} yard_limits;

extern const yard_option_row yard_limit_rows[sizeof(yard_limits) / sizeof(int64_t)];

/* Stored edits are replayed under these, so they must never change. */
yard_limits yard_limits_default(void);

/* Each at the highest that it can be set to. */
yard_limits yard_limits_widest(void);

/* Overwrites those that a stored object has, and ignores its other fields. */
bool yard_limits_read(const yard_json *object, yard_limits *limits);

/* Writes the field `limits`, an object with all of them. */
void yard_add_limits(yard_text *text, const yard_limits *limits);
