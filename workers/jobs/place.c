#include "workers/jobs/place.h"

#include "maps/base/meter.h"
#include "maps/cache/variant.h"
#include "maps/nav/unit_shape.h"
#include "maps/query/path/place.h"
#include "maps/world/ground.h"

enum { PLACING_NS = 50 }; /* of a unit that fits where it is */

/* For units that have sizes of their own. Each is opened when it is first needed. */
typedef struct {
    yard_nav_data *by_size[YARD_MAX_UNIT_SIZE + 1];
    bool has_sizes; /* if none has, they are the profile's disc, whose size here is 0 */
} unit_navs;

static const void *optional_member(const yard_unplaced *value, yard_struct_member member)
{
    return member.size ? yard_member_of(value->target, member) : NULL;
}

/* NULL after failing the job. */
static const yard_nav_data *nav_for_size(yard_job *job, int32_t size, unit_navs *navs)
{
    yard_unit_shape own = yard_unit_shape_of(job->profile, YARD_GRID_SQUARE);
    if (size == 0 && (own.radius == 0 || own.size == 1 || navs->has_sizes))
        size = own.size;
    /* As a formation opens it, so that it is built once. */
    const yard_profile_variant variant = {job->profile, size, .diagonal = YARD_DIAGONAL_CLEAR,
                                          .drops_links = true};
    if (!navs->by_size[size])
        yard_job_check(job, yard_nav_open_variant(job->site->cache, job->world.snapshot, variant,
                                                  (yard_nav_spec){.stop = job->spec.stop},
                                                  &navs->by_size[size]));
    return navs->by_size[size];
}

static bool place(yard_job *job, const yard_unplaced *value, unit_navs *navs)
{
    const yard_world_units *world = &job->units;
    if (value->row->type == YARD_OPTION_RECT) {
        yard_box box = {yard_point_minus(value->box.corner, world->unit_centre), value->box.size};
        *(yard_rect *)value->member = yard_world_cells_under(world, box);
        return true;
    }
    if (!value->member || value->row->unit != YARD_UNIT_POSITION)
        return true;
    const bool *is_spot = optional_member(value, value->row->is_spot);
    const int32_t *size = optional_member(value, value->row->unit_size);
    const yard_nav_data *nav = size ? nav_for_size(job, *size, navs) : job->nav;
    /* A job that needs no navigation data has nothing to answer. */
    if (!nav || (is_spot && *is_spot))
        return !job->failed;
    return (yard_meter(job->spec.stop, PLACING_NS) &&
            yard_place(nav, yard_point_with_floor(value->box.corner, value->floor), value->member,
                       job->spec.stop)) ||
           yard_job_check(job, YARD_STOPPED);
}

static bool find_floors(yard_job *job)
{
    yard_world_units *world = &job->units;
    for (size_t i = 0; i < world->unplaced.count; i++) {
        yard_unplaced *value = &world->unplaced.items[i];
        if (value->row->type == YARD_OPTION_RECT)
            continue;
        size_t ns = yard_ground_ns(world->snapshot);
        yard_absolute_point point =
            yard_ground_place(world->snapshot, value->box.corner, value->as_given.level, true);
        if (job->op == &yard_op_nearest && value->point)
            point = yard_ground_beside_wall(world->snapshot, point, &ns);
        value->box.corner = yard_point_coordinates(point);
        value->floor = point.floor;
        if (value->point)
            *value->point = point;
        if (value->member)
            *(yard_absolute_cell *)value->member = yard_world_cell_under(world, point);
        if (!yard_meter(job->spec.stop, ns))
            return yard_job_check(job, YARD_STOPPED);
    }
    return true;
}

bool yard_job_place_units(yard_job *job)
{
    const double hair = 1e-7;
    yard_world_units *world = &job->units;
    world->snapshot = job->world.snapshot; /* with the job's own changes */
    if (world->up && !find_floors(job))
        return false;
    if (job->op->has_no_unit || !job->profile)
        return true;
    const yard_unit_shape shape = yard_unit_shape_of(job->profile, world->grid);
    world->unit_centre = (yard_point){shape.inset, shape.inset};
    if (shape.inset > 0) {
        world->nav = yard_snapshot_floors(world->snapshot) > 1 ? job->nav : NULL;
        world->tie = shape.radius > 0 ? -hair : hair;
    }
    unit_navs navs = {0};
    for (size_t i = 0; i < world->unplaced.count; i++) {
        const yard_unplaced *value = &world->unplaced.items[i];
        const int32_t *size = optional_member(value, value->row->unit_size);
        navs.has_sizes |= size && *size > 0;
    }
    bool ok = true;
    for (size_t i = 0; ok && i < world->unplaced.count; i++)
        ok = place(job, &world->unplaced.items[i], &navs);
    for (size_t size = 0; size < YARD_COUNT_OF(navs.by_size); size++)
        yard_nav_close(navs.by_size[size]);
    return ok;
}
