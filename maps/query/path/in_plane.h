/* Any-angle paths: the search of maps/search/visibility, between a query's true ends. */
#pragma once
#include "maps/query/path/types.h"

/* To the cells of the searcher's goal set. Answers as yard_path_find does. */
YARD_MUST_USE yard_status yard_find_in_plane(const yard_nav_data *data, yard_searcher *searcher,
                                             const yard_path_query *query, yard_cell start,
                                             yard_path *path);
