#include "maps/crowd/steer/scene/classes.h"

#include "maps/cache/nav_data_internal.h"
#include "maps/cache/variant.h"
#include "maps/crowd/steer/scene/geometry.h"

yard_nav_spec yard_disc_nav(const yard_feature *profile, yard_nav_depth depth)
{
    /* No disc fits between two walls that touch, so its routes must not lead there. */
    const bool squeezes = profile->traits.profile.diagonal == YARD_DIAGONAL_ALWAYS;
    return (yard_nav_spec){depth, profile, .variant = squeezes ? YARD_AS_A_DISC : YARD_TRUE_COSTS};
}

static double own_radius(const yard_feature *profile)
{
    return profile->traits.profile.radius_millionths / 1e6;
}

/* Every multiple of a half is a class radius, so rounding up closes no gap of whole cells. */
static double class_radius(const yard_steer_world *world, const yard_feature *profile,
                           double radius)
{
    const double rounding = 1e-6; /* of a radius in world coordinates */
    if (radius <= yard_widest_in_one_cell(world->nav->grid->layout) + rounding)
        return 0;
    if (fabs(radius - own_radius(profile)) < rounding)
        return own_radius(profile);
    const double per_cell = radius <= 2 ? 10 : radius <= 4 ? 4 : 2;
    return fmin(ceil((radius - rounding) * per_cell) / per_cell, YARD_MAX_UNIT_SIZE / 2.0);
}

bool yard_classes_add(yard_agent_classes *classes, const yard_steer_world *world,
                      const yard_agent *agent, uint8_t *number)
{
    const yard_feature *profile = agent->profile ? agent->profile : world->profile;
    const double radius =
        yard_agent_has_goal(agent) ? class_radius(world, profile, agent->radius) : 0;
    size_t i = 0;
    while (i < classes->count &&
           (classes->items[i].profile != profile || classes->items[i].radius != radius))
        i++;
    if (i == YARD_MAX_AGENT_CLASSES)
        return false;
    if (i == classes->count)
        classes->items[classes->count++] = (yard_agent_class){profile, .radius = radius};
    *number = (uint8_t)i;
    return true;
}

/* The data of the profile itself. *opened stays NULL if that is the world's. */
static yard_status open_own(const yard_steer_world *world, yard_nav_spec spec,
                            yard_nav_data **opened, const yard_nav_data **data)
{
    const yard_status status = spec.profile == world->profile
                                   ? YARD_OK
                                   : yard_nav_open(world->cache, world->snapshot, spec, opened);
    *data = *opened ? *opened : world->nav;
    return status;
}

yard_status yard_classes_open(yard_agent_classes *classes, const yard_steer_world *world,
                              yard_stop stop)
{
    for (yard_agent_class *own = classes->items; own < classes->items + classes->count; own++) {
        yard_nav_spec spec = yard_disc_nav(own->profile, YARD_NAV_GRID_ONLY);
        spec.stop = stop;
        const yard_nav_data *data;
        const yard_status status = open_own(world, spec, &own->opened[0], &data);
        if (status != YARD_OK)
            return status;
        own->grid = data->grid;
    }
    return YARD_OK;
}

void yard_classes_close(yard_agent_classes *classes)
{
    for (size_t i = 0; i < classes->count; i++)
        for (size_t j = 0; j < YARD_COUNT_OF(classes->items[i].opened); j++)
            yard_nav_close(classes->items[i].opened[j]);
}

static yard_status open_routes(const yard_agent_class *own, const yard_steer_world *world,
                               double radius, yard_stop stop, yard_nav_data **opened,
                               const yard_nav_data **data)
{
    yard_nav_spec spec = yard_disc_nav(own->profile, YARD_NAV_HIERARCHY);
    spec.stop = stop;
    if (radius == (yard_nav_is_wide(own->grid) ? own_radius(own->profile) : 0))
        return open_own(world, spec, opened, data);
    const bool has_diagonals = own->profile->traits.profile.diagonal != YARD_DIAGONAL_NEVER;
    const yard_profile_variant variant = {own->profile, .size = radius == 0,
                                          .diagonal = has_diagonals ? YARD_DIAGONAL_CLEAR
                                                                    : YARD_DIAGONAL_NEVER,
                                          .radius_millionths = (uint32_t)(radius * 1e6 + 0.5)};
    const yard_status status =
        yard_nav_open_variant(world->cache, world->snapshot, variant, spec, opened);
    *data = *opened;
    return status;
}

yard_status yard_class_open_routes(yard_agent_class *own, const yard_steer_world *world,
                                   double min_scale, yard_stop stop)
{
    const yard_status status =
        open_routes(own, world, own->radius, stop, &own->opened[1], &own->routes);
    const double thinnest = class_radius(world, own->profile, own->radius * min_scale);
    own->thinnest_routes = own->routes;
    return status != YARD_OK || thinnest == own->radius
               ? status
               : open_routes(own, world, thinnest, stop, &own->opened[2], &own->thinnest_routes);
}
