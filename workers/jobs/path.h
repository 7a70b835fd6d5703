/* The op `path`: what it shares with the typed C call. Its table is yard_op_path.options. */
#pragma once
#include "maps/query/path/path.h"
#include "workers/jobs/op.h"

typedef struct {
    yard_batch batch;       /* of yard_path_item */
    yard_path_query common; /* the job's options, with which each query starts */
} yard_path_request;

typedef struct {
    yard_path_query query; /* the table sets its `aim` from these: */
    bool has_to, has_away_from, has_within, has_distance;
} yard_path_item;

extern const yard_option_table yard_path_item_table;

/* Refuses a mode or output that the world and profile cannot give. */
bool yard_path_check_support(const yard_nav_data *nav, const yard_path_query *query,
                             yard_fault *fault);

/* Why yard_path_find returned YARD_ERR_TOO_LARGE for the query at `place`. Returns false. */
bool yard_path_refuse_size(const yard_path_query *query, yard_json place);
