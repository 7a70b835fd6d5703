/* The op `path`: what it shares with the typed C call. Its table is yard_op_path.options. */
#pragma once
#include "maps/query/path/path.h"
#include "workers/jobs/goal.h"

typedef struct {
    yard_batch batch;       /* of yard_path_item */
    yard_path_query common; /* the job's options, with which each query starts */
} yard_path_request;

typedef struct {
    yard_path_query query;
    yard_goal_fields fields;
} yard_path_item;

/* yard_path_find for one query of an open job. It refuses the job if the query is too large. */
yard_status yard_job_find_path(yard_job *job, size_t item, yard_searcher *searcher,
                               yard_path *path);
