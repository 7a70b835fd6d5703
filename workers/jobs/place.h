/* The last step of reading a job in world coordinates: each position of a unit becomes the cell in
 * which that unit is placed. Every op takes this step, so they agree on where a unit is. */
#pragma once
#include "workers/jobs/op.h"

/* Once the job's navigation data is open. False if the job has failed. */
bool yard_job_place_units(yard_job *job);
