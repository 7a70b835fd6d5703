#include "workers/jobs/place.h"

#include "maps/nav/unit_shape.h"
#include "maps/query/path/place.h"

static const void *member_of(const yard_unplaced *value, yard_struct_member member)
{
    return member.size ? (const char *)value->target + member.offset : NULL;
}

bool yard_job_place_units(yard_job *job)
{
    yard_world_units *world = &job->units;
    if (job->op->has_no_unit)
        return true;
    double half = yard_unit_shape_of(job->profile, world->grid).inset;
    world->unit_centre = (yard_point){half, half};
    for (size_t i = 0; i < world->unplaced.count; i++) {
        const yard_unplaced *value = &world->unplaced.items[i];
        const bool *is_spot = member_of(value, value->row->is_spot);
        yard_box box = {yard_point_minus(value->box.corner, world->unit_centre), value->box.size};
        if (value->row->type == YARD_OPTION_RECT)
            *(yard_rect *)value->member = yard_world_cells_under(world, box);
        else if (is_spot && *is_spot)
            continue;
        else if (!job->nav)
            *(yard_absolute_cell *)value->member = yard_world_cell_under(world, box.corner);
        else if (!yard_place(job->nav, value->box.corner, value->member, job->spec.stop))
            return yard_job_check(job, YARD_STOPPED);
    }
    return true;
}
