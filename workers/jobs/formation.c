#include "workers/jobs/formation.h"

#include <math.h>

#include "workers/jobs/goal.h"

/* Each size of unit has search structures of its own, and all are held at once. */
enum { MAX_CELLS_FOR_ALL_SIZES = 1 << 28 };

#define UNIT(member) YARD_MEMBER(yard_formation_unit, member)

static const yard_option_row unit_rows[] = {
    {"at", YARD_OPTION_CELL, UNIT(at), .help = "its top-left cell", .required = true,
     .unit = YARD_UNIT_POSITION, .unit_size = UNIT(size)},
    {"size", YARD_OPTION_INTEGER, UNIT(size), .help = "in cells, if it is not the profile's",
     .min = 1, .max = YARD_MAX_UNIT_SIZE},
    {"speed", YARD_OPTION_NUMBER, UNIT(speed), .help = "how far it goes in a second",
     .min = YARD_MIN_FORMATION_SPEED, .max = YARD_MAX_FORMATION_SPEED, .default_value = 1,
     .unit = YARD_UNIT_LENGTH},
    {"role", YARD_OPTION_INTEGER, UNIT(role), .help = "higher ones stand further back",
     .max = YARD_MAX_FORMATION_ROLE},
};

const yard_option_table yard_unit_table = {"unit", "One member of a formation.",
                                           sizeof(yard_formation_unit), YARD_ROWS(unit_rows)};

static bool read_facing(yard_json value, void *target)
{
    yard_point *facing = &((yard_formation_request *)target)->facing;
    return (yard_json_point(value, YARD_MAX_COORDINATE, facing) &&
            fabs(facing->x) + fabs(facing->y) > 1e-9) ||
           yard_json_refuse(value, YARD_BAD_REQUEST,
                            "expected a direction [x, y], each within %d and not both 0",
                            YARD_MAX_COORDINATE);
}

#define IN(member) YARD_MEMBER(yard_formation_request, member)

static const yard_option_row rows[] = {
    {"units", YARD_OPTION_OBJECTS, IN(units), .help = "the group", .max = YARD_MAX_FORMATION_UNITS,
     .required = true, .count = IN(unit_count), .items = &yard_unit_table},
    {"to", YARD_OPTION_CELL, IN(to), .help = "the cell in the middle of the formation",
     .given = YARD_MEMBER(yard_formation_job, has_to)},
    {"to_area", YARD_OPTION_NEW_NAME, YARD_MEMBER(yard_formation_job, area_name),
     .help = "form up in this area or, if it blocks, around it"},
    {"facing", YARD_OPTION_POINT, IN(facing), .help = "a direction, if not the way it arrives",
     .max = YARD_MAX_COORDINATE, .read = read_facing},
    {"shape", YARD_OPTION_CHOICE, IN(shape), .help = "how the ranks are arranged",
     .choices = "box line wedge"},
    {"width", YARD_OPTION_INTEGER, IN(width), .help = "the most that a rank takes", .min = 1,
     .max = YARD_MAX_FORMATION_WIDTH, .unit = YARD_UNIT_LENGTH},
    {"gap", YARD_OPTION_INTEGER, IN(gap), .help = "between neighbours",
     .max = YARD_MAX_FORMATION_GAP, .default_value = 1, .unit = YARD_UNIT_LENGTH},
};

static bool check_goal(const yard_json *body, void *target)
{
    const yard_formation_job *own = target;
    if (own->area_name)
        return !own->has_to ||
               yard_json_refuse(*body, YARD_BAD_REQUEST, "expected only one of to and to_area");
    return own->has_to ||
           yard_json_refuse(yard_json_at(body, "to"), YARD_BAD_REQUEST, "missing; or give to_area");
}

/* Before units are placed, which builds a grid for each size. */
static bool check_support(yard_job *job)
{
    yard_formation_request *asked = &((yard_formation_job *)job->request)->asked;
    asked->profile = job->profile;
    if (yard_grid_is_hex(yard_snapshot_grid(job->world.snapshot)))
        return yard_job_refuse(job, YARD_UNSUPPORTED,
                               "op: formation is not for this world: it is a hex grid");
    uint32_t sizes = 0;
    for (size_t i = 0; i < asked->unit_count; i++)
        sizes |= 1U << yard_formation_size_of(asked, i);
    yard_rect bounds = yard_snapshot_bounds(job->world.snapshot);
    int max = yard_max(1, MAX_CELLS_FOR_ALL_SIZES / (bounds.width * bounds.height) /
                              yard_snapshot_floors(job->world.snapshot));
    return __builtin_popcount(sizes) <= max ||
           yard_job_refuse(
               job, YARD_TOO_LARGE,
               "units: %d different sizes is over the limit of %d for a world this large",
               __builtin_popcount(sizes), max);
}

static bool plan(yard_job *job, yard_searcher *searcher)
{
    yard_formation_job *own = job->request;
    if (!yard_job_find_area(job, NULL, 0, own->area_name, &own->asked.area))
        return false;
    own->asked.wants_heights = yard_job_units(job) && job->units.up;
    yard_status status = yard_formation_plan(job->site->cache, job->world.snapshot, searcher,
                                             &own->asked, &own->formation);
    if (status == YARD_ERR_TOO_LARGE)
        return yard_job_refuse(job, YARD_TOO_LARGE,
                               "to: the route has over %d stages, or the ways to and from it over "
                               "%d marks; march part of the way",
                               YARD_MAX_FORMATION_STAGES, YARD_MAX_FORMATION_MARKS);
    return yard_job_check(job, status);
}

static yard_absolute_point point_of(yard_spot spot)
{
    return yard_point_with_floor(spot.point, spot.floor);
}

static void put_marks(yard_text *out, const char *key, const yard_formation_mark *marks,
                      size_t count)
{
    yard_begin_array(out, key);
    for (const yard_formation_mark *mark = marks; mark < marks + count; mark++) {
        yard_begin_array(out, NULL);
        yard_add_length(out, NULL, mark->distance);
        yard_add_point_items(out, point_of(mark->at));
        yard_end_array(out);
    }
    yard_end_array(out);
}

static void put_levels(yard_text *out, const yard_formation *formation,
                       const yard_formation_orders *orders)
{
    yard_begin_array(out, formation->has_heights ? "heights" : "floors");
    for (size_t i = 0; i < orders->level_count; i++) {
        const yard_formation_level row = formation->levels[orders->first_level + i];
        yard_begin_array(out, NULL);
        yard_add_length(out, NULL, row.distance);
        yard_add_number(out, NULL, row.level);
        yard_end_array(out);
    }
    yard_end_array(out);
}

static bool put_orders(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    (void)searcher;
    const yard_formation *formation = &((const yard_formation_job *)job->request)->formation;
    const yard_formation_orders *orders = &formation->orders[item];
    yard_begin_result(out, orders->status);
    if (orders->status == YARD_ANSWER_OK) {
        const yard_formation_mark *marks = formation->marks + orders->first_mark;
        double first = (double)orders->first_stage;
        if (out->world)
            yard_add_point(out, "slot", point_of(orders->slot_centre));
        else
            yard_add_cell(out, "slot", orders->slot);
        yard_add_length(out, "speed", orders->speed);
        yard_add_number(out, "lane", orders->lane);
        yard_add_length(out, "behind", orders->behind);
        yard_add_length(out, "lag", orders->lag);
        yard_add_numbers(out, "stages", (double[]){first, first + (double)orders->stage_count}, 2);
        put_marks(out, "join", marks, orders->join_count);
        put_marks(out, "leave", marks + orders->join_count, orders->leave_count);
        if (orders->level_count > 0)
            put_levels(out, formation, orders);
    }
    yard_end_object(out);
    return true;
}

static void put_route_and_timetable(yard_job *job, yard_text *out)
{
    const yard_formation *formation = &((const yard_formation_job *)job->request)->formation;
    yard_add_numbers(out, "facing", (double[]){formation->facing.x, formation->facing.y}, 2);
    const yard_point goal = yard_point_to_world(out->world, formation->goal);
    yard_begin_array(out, "goal");
    yard_add_exact_number(out, NULL, goal.x);
    yard_add_exact_number(out, NULL, goal.y);
    yard_end_array(out);
    yard_begin_array(out, "route");
    for (size_t i = 0; i < formation->stage_count; i++) {
        const yard_formation_stage *stage = &formation->stages[i];
        yard_begin_object(out, NULL);
        yard_add_length(out, "distance", stage->distance);
        yard_add_point(out, "left", point_of(stage->left));
        yard_add_point(out, "right", point_of(stage->right));
        yard_add_number(out, "stagger", stage->stagger);
        yard_end_object(out);
    }
    yard_end_array(out);
    yard_begin_array(out, "timetable");
    for (size_t i = 0; i < formation->time_count; i++) {
        yard_formation_time time = formation->timetable[i];
        yard_begin_array(out, NULL);
        yard_add_number(out, NULL, time.seconds);
        yard_add_length(out, NULL, time.distance);
        yard_end_array(out);
    }
    yard_end_array(out);
}

static void release(yard_job *job)
{
    yard_formation_clear(&((yard_formation_job *)job->request)->formation);
}

const yard_op yard_op_formation = {
    .options = {"formation", "Gives a group slots, a route and a timetable.",
                sizeof(yard_formation_job), YARD_ROWS(rows), .base = &yard_world_job,
                .finish = check_goal},
    .list_name = "results",
    .items_per_slice = YARD_MAX_FORMATION_UNITS,
    .has_no_nav = true,
    .check = check_support,
    .prepare = plan,
    .put_item = put_orders,
    .put_fields = put_route_and_timetable,
    .release = release,
};
