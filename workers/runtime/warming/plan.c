#include "workers/runtime/warming/plan.h"

#include <stdlib.h>

/* Every worker serves a use that has this share of all the jobs, or whose jobs are spread so that
 * no worker has more than this share of them. */
static const double POPULAR_SHARE = 1.0 / 16, SPREAD_SHARE = 2.0 / 3;

static int compare_uses(const void *a, const void *b)
{
    const yard_nav_use *first = &((const yard_weighted_use *)a)->use;
    const yard_nav_use *second = &((const yard_weighted_use *)b)->use;
    int order = strcmp(first->world.text, second->world.text);
    order = order ? order : strcmp(first->profile.text, second->profile.text);
    order = order ? order : (int)first->depth - (int)second->depth;
    return order ? order : (int)first->variant - (int)second->variant;
}

/* A member that finishes warming before others do is home to some of their worlds meanwhile. */
static bool will_be_home(const yard_member_list *members, const yard_member *self,
                         const char *world)
{
    if (yard_home_among(members, YARD_HOMES_NEXT, world) == self)
        return true;
    if (self->state != YARD_MEMBER_WARMING)
        return false;
    const yard_member *home = yard_home_among(members, YARD_HOMES_NOW, world);
    if (!home)
        return true;
    yard_member pair[] = {*self, *home};
    return yard_home_among(&(yard_member_list){pair, 2, 2}, ~0u, world) == pair;
}

void yard_plan_choose(yard_use_list *uses, const yard_member_list *members, const yard_member *self)
{
    if (uses->count == 0)
        return;
    qsort(uses->items, uses->count, sizeof *uses->items, compare_uses);
    double total = 0;
    for (size_t i = 0; i < uses->count; i++)
        total += uses->items[i].weight;
    size_t kept = 0;
    for (size_t i = 0; i < uses->count;) {
        yard_weighted_use sum = uses->items[i];
        double heaviest = sum.weight;
        for (i++; i < uses->count && compare_uses(&sum, &uses->items[i]) == 0; i++) {
            sum.weight += uses->items[i].weight;
            heaviest = uses->items[i].weight > heaviest ? uses->items[i].weight : heaviest;
        }
        bool is_everywhere =
            sum.weight >= total * POPULAR_SHARE || heaviest <= sum.weight * SPREAD_SHARE;
        if ((is_everywhere && self->state == YARD_MEMBER_WARMING) ||
            will_be_home(members, self, sum.use.world.text))
            uses->items[kept++] = sum;
    }
    uses->count = kept;
    yard_use_list_sort(uses);
}
