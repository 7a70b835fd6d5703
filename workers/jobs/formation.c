/* `formation`: slots for a group, and its march to them. */
#include <math.h>
#include <stdlib.h>

#include "maps/crowd/formation/formation.h"
#include "workers/jobs/op.h"

/* Each size of unit has search structures of its own, and all are held at once. */
enum { MAX_CELLS_FOR_ALL_SIZES = 1 << 28 };

typedef struct {
    yard_formation_request asked; /* its units are the job's queries */
    yard_formation formation;
} request;

static bool read_facing(yard_json value, yard_point *facing)
{
    return !value.value ||
           (yard_json_point(value, YARD_MAX_COORDINATE, facing) &&
            fabs(facing->x) + fabs(facing->y) > 1e-9) ||
           yard_json_refuse(value, YARD_BAD_REQUEST,
                            "expected a direction [x, y], each within %d and not both 0",
                            YARD_MAX_COORDINATE);
}

static bool read_unit(const yard_json *object, yard_formation_unit *unit)
{
    unit->speed = 1;
    return yard_json_only(object, "at size speed role") && yard_json_needs(object, "at") &&
           yard_json_cell(yard_json_at(object, "at"), &unit->at) &&
           yard_json_small(yard_json_at(object, "size"), 1, YARD_MAX_UNIT_SIZE, &unit->size) &&
           yard_json_small(yard_json_at(object, "role"), 0, YARD_MAX_FORMATION_ROLE, &unit->role) &&
           yard_json_real(yard_json_at(object, "speed"), YARD_MIN_FORMATION_SPEED,
                          YARD_MAX_FORMATION_SPEED, &unit->speed);
}

static bool read_units(yard_job *job, yard_json list, yard_formation_request *asked)
{
    if (!yard_json_list(list, YARD_MAX_FORMATION_UNITS, &asked->unit_count))
        return false;
    yard_formation_unit *units = calloc(asked->unit_count + 1, sizeof *units);
    asked->units = job->queries = units;
    if (!units)
        return yard_refuse_for_memory(list.fault);
    for (size_t i = 0; i < asked->unit_count; i++) {
        yard_json object = yard_json_item(&list, i);
        if (!read_unit(&object, &units[i]))
            return false;
    }
    job->item_count = asked->unit_count;
    job->items_per_slice = YARD_MAX_FORMATION_UNITS;
    return true;
}

static bool read_formation(yard_job *job, const yard_json *body)
{
    yard_formation_request *asked = &((request *)job->request)->asked;
    int shape = YARD_FORM_BOX;
    asked->gap = 1;
    bool ok =
        read_units(job, yard_json_at(body, "units"), asked) &&
        yard_json_cell(yard_json_at(body, "to"), &asked->to) &&
        read_facing(yard_json_at(body, "facing"), &asked->facing) &&
        yard_json_choice(yard_json_at(body, "shape"), "box line wedge", &shape) &&
        yard_json_small(yard_json_at(body, "width"), 1, YARD_MAX_FORMATION_WIDTH, &asked->width) &&
        yard_json_small(yard_json_at(body, "gap"), 0, YARD_MAX_FORMATION_GAP, &asked->gap);
    asked->shape = (yard_formation_shape)shape;
    return ok;
}

static bool check_sizes(yard_job *job, const yard_formation_request *asked)
{
    uint32_t sizes = 0;
    for (size_t i = 0; i < asked->unit_count; i++)
        sizes |= 1U << (asked->units[i].size ? (uint32_t)asked->units[i].size
                                             : asked->profile->traits.profile.size);
    yard_rect bounds = yard_snapshot_bounds(job->world.snapshot);
    int max = MAX_CELLS_FOR_ALL_SIZES / (bounds.width * bounds.height);
    return __builtin_popcount(sizes) <= max ||
           yard_job_refuse(
               job, YARD_TOO_LARGE,
               "units: %d different sizes is over the limit of %d for a world this large",
               __builtin_popcount(sizes), max);
}

static bool plan(yard_job *job, yard_searcher *searcher)
{
    request *own = job->request;
    if (yard_grid_is_hex(yard_snapshot_grid(job->world.snapshot)))
        return yard_job_refuse(job, YARD_UNSUPPORTED,
                               "op: formation is not for this world: it is a hex grid");
    own->asked.profile = job->spec.profile;
    if (!check_sizes(job, &own->asked))
        return false;
    yard_status status = yard_formation_plan(job->site->cache, job->world.snapshot, searcher,
                                             &own->asked, &own->formation);
    if (status == YARD_ERR_TOO_LARGE)
        return yard_job_refuse(job, YARD_TOO_LARGE,
                               "to: the route has over %d stages, or the ways to and from it over "
                               "%d marks; march part of the way",
                               YARD_MAX_FORMATION_STAGES, YARD_MAX_FORMATION_MARKS);
    return status == YARD_OK || yard_job_fail_with(job, status);
}

static void put_number(yard_text *out, const char *before, double number)
{
    yard_put(out, before);
    yard_put_real(out, number);
}

static void put_marks(yard_text *out, const yard_formation_mark *marks, size_t count)
{
    yard_put(out, "[");
    for (size_t i = 0; i < count; i++) {
        put_number(out, i ? ",[" : "[", marks[i].distance);
        put_number(out, ",", marks[i].point.x);
        put_number(out, ",", marks[i].point.y);
        yard_put(out, "]");
    }
    yard_put(out, "]");
}

static bool put_orders(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    static const char *const statuses[] = {"ok",           "out_of_bounds", "start_blocked",
                                           "goal_blocked", "unreachable",   "no_room",
                                           "needs_path"};
    (void)searcher;
    const yard_formation *formation = &((const request *)job->request)->formation;
    const yard_formation_orders *orders = &formation->orders[item];
    yard_put(out, "{\"status\":");
    yard_put_string(out, yard_bytes_of(statuses[orders->status]));
    if (orders->status == YARD_SLOT_GIVEN) {
        const yard_formation_mark *marks = formation->marks + orders->first_mark;
        yard_put(out, ",\"slot\":");
        yard_put_cell(out, orders->slot);
        put_number(out, ",\"lane\":", orders->lane);
        put_number(out, ",\"behind\":", orders->behind);
        put_number(out, ",\"lag\":", orders->lag);
        put_number(out, ",\"stages\":[", (double)orders->first_stage);
        put_number(out, ",", (double)(orders->first_stage + orders->stage_count));
        yard_put(out, "],\"join\":");
        put_marks(out, marks, orders->join_count);
        yard_put(out, ",\"leave\":");
        put_marks(out, marks + orders->join_count, orders->leave_count);
    }
    yard_put(out, "}");
    return true;
}

static void put_stage(yard_text *out, const yard_formation_stage *stage)
{
    put_number(out, "{\"distance\":", stage->distance);
    yard_put(out, ",\"left\":");
    yard_put_point(out, stage->left);
    yard_put(out, ",\"right\":");
    yard_put_point(out, stage->right);
    put_number(out, ",\"stagger\":", stage->stagger);
    yard_put(out, "}");
}

static void put_march(yard_job *job, yard_text *out)
{
    const yard_formation *formation = &((const request *)job->request)->formation;
    yard_put(out, ",\"facing\":");
    yard_put_point(out, formation->facing);
    yard_put(out, ",\"route\":[");
    for (size_t i = 0; i < formation->stage_count; i++) {
        yard_put(out, i ? "," : "");
        put_stage(out, &formation->stages[i]);
    }
    yard_put(out, "],\"timetable\":[");
    for (size_t i = 0; i < formation->time_count; i++) {
        put_number(out, i ? ",[" : "[", formation->timetable[i].seconds);
        put_number(out, ",", formation->timetable[i].distance);
        yard_put(out, "]");
    }
    yard_put(out, "]");
}

static void release(yard_job *job)
{
    yard_formation_clear(&((request *)job->request)->formation);
}

const yard_op yard_op_formation = {
    .name = "formation",
    .fields = YARD_ANY_JOB " units to facing shape width gap",
    .needed = "world units to",
    .request_size = sizeof(request),
    .list_name = "results",
    .read = read_formation,
    .prepare = plan,
    .put_item = put_orders,
    .put_fields = put_march,
    .release = release,
};
