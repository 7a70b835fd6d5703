#include "maps/cache/variant.h"

#include <stdlib.h>

#include "maps/base/array.h"

typedef YARD_ARRAY(yard_change) change_list;

static bool remove_link(void *context, const yard_feature *link)
{
    change_list *changes = context;
    return YARD_PUSH(*changes, (yard_change){.action = YARD_REMOVE, .feature = link});
}

yard_status yard_nav_open_variant(yard_cache *cache, const yard_snapshot *world,
                                  yard_profile_variant variant, yard_nav_spec spec,
                                  yard_nav_data **out)
{
    const yard_traits *own = &variant.profile->traits;
    const uint32_t radius =
        variant.radius_millionths ? variant.radius_millionths : own->profile.radius_millionths;
    const yard_feature profile = {
        .traits = {.kind = YARD_PROFILE,
                   .profile = {.diagonal = variant.diagonal,
                               .size = (uint32_t)yard_max(variant.size, 1),
                               .wall_margin = (uint32_t)variant.wall_margin,
                               .breaches = own->profile.breaches,
                               .radius_millionths = variant.size ? 0 : radius}},
        .name = yard_default_profile.name,
        .tags = variant.profile->tags,
        .costs = variant.profile->costs};
    /* On a fork, so that the cache does not take the result for the world's next version. */
    change_list changes = {0};
    yard_snapshot *fork = NULL;
    yard_snapshot *edited = NULL;
    yard_status status = YARD_ERR_NOMEM;
    if (YARD_PUSH(changes, (yard_change){.action = YARD_PLACE, .feature = &profile}) &&
        (!variant.drops_links || yard_snapshot_each(world, YARD_LINK, remove_link, &changes)))
        status = yard_snapshot_fork(world, &fork);
    if (status == YARD_OK)
        status = yard_snapshot_edit(fork, changes.items, changes.count, &edited, NULL);
    spec.profile = NULL;
    if (status == YARD_OK)
        status = yard_nav_open(cache, edited, spec, out);
    yard_snapshot_release(edited);
    yard_snapshot_release(fork);
    free(changes.items);
    return status;
}
