#include "maps/hierarchy/survey.h"

#include <stdlib.h>

bool yard_survey_begin(yard_survey *survey, const yard_cluster *cluster,
                       const yard_kernels *kernels)
{
    *survey = (yard_survey){.cluster = cluster, .kernels = kernels};
    for (int half = 0; half < 2; half++)
        survey->inner[half] = malloc((cluster->halves[half]->stride + 1) * sizeof(uint32_t));
    return survey->inner[0] && survey->inner[1];
}

void yard_survey_clear(yard_survey *survey)
{
    free(survey->inner[0]);
    free(survey->inner[1]);
}

/* Lowers a half's distances by the ways in from the other. Returns whether there were any. */
static bool cross_into(const yard_survey *survey, int half)
{
    const yard_cluster *cluster = survey->cluster;
    yard_entrance seam = {yard_cluster_seam_in(cluster, half), yard_outline_seam(&cluster->outline),
                          survey->inner[!half] + yard_cluster_seam_in(cluster, !half)};
    return yard_cluster_enter(cluster->halves[half], survey->kernels, seam, survey->inner[half]);
}

void yard_survey_from(const yard_survey *survey, uint32_t portal, uint32_t *row)
{
    const yard_cluster *cluster = survey->cluster;
    int half = yard_cluster_in_half(cluster, 0, portal) == YARD_NOT_IN_HALF;
    yard_row_read(
        yard_cluster_row(cluster->halves[half], yard_cluster_in_half(cluster, half, portal)),
        survey->inner[half], cluster->halves[half]->stride);
    yard_row_clear(survey->inner[!half], cluster->halves[!half]->stride);
    do
        half = !half;
    while (cross_into(survey, half));
    yard_row_clear(row, cluster->stride);
    for (half = 0; half < 2; half++)
        yard_cluster_take_half(cluster, half, survey->inner[half], row);
}
