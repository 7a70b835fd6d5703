/* The op `steer`: what it shares with the typed C call. Its table is yard_op_steer.options. */
#pragma once
#include "maps/crowd/steer/steer.h"
#include "workers/jobs/op.h"

typedef struct {
    yard_steer_query query;
    yard_agent model;       /* the job's options, with which each agent starts */
    yard_steering *results; /* one for each agent, once the job is open; the owner frees them */
} yard_steer_request;

extern const yard_option_table yard_zone_table;
