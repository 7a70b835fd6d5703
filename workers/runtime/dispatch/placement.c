#include "workers/runtime/dispatch/placement.h"

enum { COUNT_BITS = 8, POPULAR_JOBS_PER_S = 32 };

/* True for at most one job in each second. */
static bool becomes_popular(yard_placement *placement, yard_hash structures)
{
    uint32_t tag = (uint32_t)(structures.high + yard_clock_ms() / 1000) << COUNT_BITS;
    _Atomic uint32_t *slot = &placement->demand[structures.low % YARD_DEMAND_SLOTS];
    uint32_t count = *slot - tag;
    count = count <= POPULAR_JOBS_PER_S ? count : 0;
    *slot = tag + count + (count < POPULAR_JOBS_PER_S);
    return count == POPULAR_JOBS_PER_S - 1;
}

bool yard_placement_finds_home(yard_placement *placement, const yard_job *job, yard_token *home)
{
    yard_nav_spec spec;
    if (!placement->homes->has_other_homes || !yard_job_builds_on(job, &spec))
        return false;
    yard_nav_presence presence = yard_nav_look_for(job->site->cache, job->world.snapshot, spec);
    if (presence == YARD_NAV_READY ||
        !yard_homes_is_elsewhere(placement->homes, job->world_name.text, home))
        return false;
    if (presence == YARD_NAV_ABSENT &&
        becomes_popular(placement, yard_nav_name(job->world.snapshot, spec))) {
        yard_nav_use use = {job->world_name,
                            spec.profile ? job->profile_name : (yard_name){"default"}, spec.depth,
                            spec.variant};
        placement->build(placement->builder, &use);
    }
    return true;
}
