/* Finds one row of a cluster's table from its halves' tables alone. */
#pragma once
#include "maps/hierarchy/cluster.h"

typedef struct {
    const yard_cluster *cluster; /* whose own distances are not read */
    const yard_kernels *kernels;
    uint32_t *inner[2]; /* the distances so far, by each half's numbers */
} yard_survey;

/* False if memory ran out. Clear it either way. */
bool yard_survey_begin(yard_survey *survey, const yard_cluster *cluster,
                       const yard_kernels *kernels);
void yard_survey_clear(yard_survey *survey);

/* Fills a whole stride of `row`. */
void yard_survey_from(const yard_survey *survey, uint32_t portal, uint32_t *row);
