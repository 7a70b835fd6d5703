/* A job that only builds a world's structures. A worker gives these to itself; clients cannot. */
#pragma once
#include "workers/jobs/op.h"

/* Structures by the names that lead to them, which hold for any version and on any worker. */
typedef struct {
    yard_name world, profile;
    yard_nav_depth depth;
    yard_nav_variant variant;
} yard_nav_use;

/* For a job's `own_op`. */
extern const yard_op yard_op_warm;

enum { YARD_WARM_BODY_SIZE = 2 * YARD_MAX_NAME + 96 };

/* The names must be valid. */
yard_bytes yard_warm_body(const yard_nav_use *use, char body[YARD_WARM_BODY_SIZE]);
