/* How quickly the group may go. The march is cut into equal stretches, and each takes as long as
 * the unit that needs longest there, so the group slows down for the outer files of a bend. */
#include <stdlib.h>

#include "maps/crowd/formation/formation_internal.h"

enum { MAX_STRETCHES = 1 << 16 };

static const double speed_used = 0.99; /* the rest allows for the rounding in a reply */

/* The march in equal stretches, over each of which the pace is steady. */
typedef struct {
    double length;
    double *seconds;
    size_t count;
} stretches;

/* Raises the seconds that each stretch takes to what this member needs there. */
static void wait_for(const yard_formation *formation, const yard_member *member, stretches *all)
{
    const yard_formation_orders *orders = &formation->orders[member->unit];
    yard_formation_mark from = yard_track_mark(formation, orders, 0);
    for (size_t i = 1; i < yard_track_length(orders); i++) {
        yard_formation_mark to = yard_track_mark(formation, orders, i);
        double needed = yard_distance(from.at.point, to.at.point) / (to.distance - from.distance) *
                        all->length / (member->speed * speed_used);
        for (size_t stretch = (size_t)(from.distance / all->length);
             to.distance > from.distance && (double)stretch * all->length < to.distance; stretch++)
            all->seconds[stretch] = fmax(all->seconds[stretch], needed);
        from = to;
    }
}

/* Times are rounded up, and stretches that then take as long share an entry. */
static void write_timetable(yard_formation *formation, const stretches *all, double slowest)
{
    yard_formation_time *last = formation->timetable;
    double min = all->length / (slowest * speed_used);
    double before = 0;
    for (size_t i = 0; i < all->count; i++) {
        double taken = ceil(fmax(all->seconds[i], min) * 1e4) / 1e4;
        yard_formation_time next = {last->seconds + taken, last->distance + all->length};
        last += taken != before;
        *last = next;
        before = taken;
    }
    formation->time_count = (size_t)(last - formation->timetable) + 1;
}

yard_status yard_march_time(yard_group *group)
{
    yard_formation *formation = group->out;
    double end = 0;
    for (size_t i = 0; i < group->count; i++) {
        const yard_formation_orders *orders = &formation->orders[group->members[i].unit];
        end = fmax(end, yard_track_mark(formation, orders, yard_track_length(orders) - 1).distance);
    }
    stretches all = {.length = fmax(2, ceil(end / MAX_STRETCHES))};
    all.count = (size_t)ceil(end / all.length);
    all.seconds = calloc(all.count + 1, sizeof *all.seconds);
    formation->timetable = calloc(all.count + 1, sizeof *formation->timetable);
    yard_status status = all.seconds && formation->timetable ? YARD_OK : YARD_ERR_NOMEM;
    for (size_t i = 0; status == YARD_OK && i < group->count; i++) {
        wait_for(formation, &group->members[i], &all);
        status = yard_stop_asked(group->stop) ? YARD_STOPPED : YARD_OK;
    }
    if (status == YARD_OK)
        write_timetable(formation, &all, group->slowest);
    free(all.seconds);
    return status;
}
