/* Decides whether a job runs on the worker that fetched it, or is handed over to its world's home.
 *
 * It stays if this worker has the structures that it needs, so an unedited map is served anywhere.
 * Handing over costs about as much as a small job, so a worker also builds for itself what it would
 * otherwise hand over many times a second. No job waits for that: the home answers them until it is
 * done. Any thread may call. */
#pragma once
#include "workers/jobs/job.h"
#include "workers/jobs/warm.h"
#include "workers/runtime/homes/homes.h"

enum { YARD_DEMAND_SLOTS = 1024 };

typedef struct {
    yard_homes *homes;
    void (*build)(void *builder, const yard_nav_use *use); /* starts it, and does not wait */
    void *builder;
    /* Each has a tag of some structures and of this second, above their count of jobs. A slot that
     * is taken over only delays a build. */
    _Atomic uint32_t demand[YARD_DEMAND_SLOTS];
} yard_placement;

/* For a job that has been read. True if it should go to `home`. */
bool yard_placement_finds_home(yard_placement *placement, const yard_job *job, yard_token *home);
