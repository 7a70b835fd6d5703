/* `regions`: courtyards (the parts into which a world falls with all gates shut), and the gates
 * between them. */
#include <math.h>

#include "maps/query/probes/courtyards.h"
#include "workers/jobs/meter.h"

enum { NUMBERS_PER_LOOKUP = 8 }; /* that could be written in the same time */

typedef struct {
    yard_absolute_cell *at;
    size_t at_count;
    yard_courtyards found;
} request;

static const yard_option_row rows[] = {
    {"at", YARD_OPTION_CELLS, YARD_MEMBER(request, at), .help = "cells whose courtyards are wanted",
     .max = YARD_MAX_CELLS_AT, .count = YARD_MEMBER(request, at_count), .unit = YARD_UNIT_POSITION},
};

static bool find_courtyards(yard_job *job, yard_searcher *searcher)
{
    yard_courtyards *found = &((request *)job->request)->found;
    yard_status status = yard_courtyards_find(found, job->site->cache, job->world.snapshot,
                                              job->profile, job->nav, searcher);
    job->item_count = found->yards.count;
    return yard_job_check(job, status);
}

static bool put_courtyard(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    (void)searcher;
    const yard_courtyard *yard = &((const request *)job->request)->found.yards.items[item];
    yard_begin_object(out, NULL);
    yard_add_integer(out, "id", (int64_t)item);
    yard_add_integer(out, "size", yard->size);
    yard_add_cell(out, "cell", yard->cell);
    yard_add_integer(out, "group", yard->group);
    yard_end_object(out);
    return true;
}

static void put_gate(const yard_courtyards *found, const yard_gate *gate, yard_text *out)
{
    yard_begin_object(out, NULL);
    yard_add_string(out, "name", gate->name);
    yard_add_flag(out, "open", gate->is_open);
    yard_begin_array(out, "between");
    for (size_t i = 0; i < gate->side_count; i++)
        yard_add_integer(out, NULL, found->sides.items[gate->first_side + i]);
    yard_end_array(out);
    yard_end_object(out);
}

static void put_gates_and_places(yard_job *job, yard_text *out)
{
    const request *asked = job->request;
    yard_begin_array(out, "gates");
    for (size_t i = 0;
         i < asked->found.gates.count &&
         yard_job_meter_numbers(job, NUMBERS_PER_LOOKUP + asked->found.gates.items[i].side_count);
         i++)
        put_gate(&asked->found, &asked->found.gates.items[i], out);
    yard_end_array(out);
    if (!asked->at)
        return;
    yard_begin_array(out, "at");
    for (size_t i = 0; i < asked->at_count && yard_job_meter_numbers(job, NUMBERS_PER_LOOKUP);
         i++) {
        uint32_t courtyard = yard_courtyard_at(&asked->found, asked->at[i]);
        yard_add_number(out, NULL, courtyard == YARD_NO_COURTYARD ? (double)INFINITY : courtyard);
    }
    yard_end_array(out);
}

static void release(yard_job *job)
{
    yard_courtyards_clear(&((request *)job->request)->found);
}

const yard_op yard_op_regions = {
    .options = {"regions", "Lists courtyards and the gates between them.", sizeof(request),
                YARD_ROWS(rows), .base = &yard_world_job},
    .list_name = "regions",
    .items_per_slice = 8192,
    .prepare = find_courtyards,
    .put_item = put_courtyard,
    .put_fields = put_gates_and_places,
    .release = release,
};
