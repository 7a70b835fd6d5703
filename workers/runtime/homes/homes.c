#include "workers/runtime/homes/homes.h"

#include <math.h>
#include <stdlib.h>

#include "maps/base/hash.h"

/* An exponential variate whose rate is the member's weight. Of several, each is the least with a
 * probability in proportion to its rate. */
static double draw(const yard_member *member, yard_hash world)
{
    yard_hash both = yard_hash_extend(world, member->name.text, strlen(member->name.text));
    double uniform = ((double)(both.low >> 12) + 0.5) * 0x1p-52;
    return -log(uniform) / member->weight;
}

const yard_member *yard_home_among(const yard_member_list *members, yard_member_states states,
                                   const char *world)
{
    yard_hash hash = yard_hash_of(world, strlen(world));
    const yard_member *home = NULL;
    double least = INFINITY;
    for (size_t i = 0; i < members->count; i++) {
        const yard_member *member = &members->items[i];
        double score = states >> member->state & 1 ? draw(member, hash) : INFINITY;
        if (score < least) {
            least = score;
            home = member;
        }
    }
    return home;
}

void yard_homes_init(yard_homes *homes, yard_token self)
{
    *homes = (yard_homes){.self = self, .lock = PTHREAD_MUTEX_INITIALIZER};
}

void yard_homes_destroy(yard_homes *homes)
{
    free(homes->members.items);
    pthread_mutex_destroy(&homes->lock);
}

static bool is_self(const yard_homes *homes, const yard_member *member)
{
    return strcmp(member->name.text, homes->self.text) == 0;
}

void yard_homes_update(yard_homes *homes, yard_member_list *members)
{
    bool has_other_homes = false;
    for (size_t i = 0; i < members->count; i++)
        has_other_homes |=
            (YARD_HOMES_NOW >> members->items[i].state & 1) && !is_self(homes, &members->items[i]);
    pthread_mutex_lock(&homes->lock);
    yard_member_list previous = homes->members;
    homes->members = *members;
    homes->has_other_homes = has_other_homes;
    pthread_mutex_unlock(&homes->lock);
    *members = previous;
}

bool yard_homes_is_elsewhere(yard_homes *homes, const char *world, yard_token *home)
{
    if (!homes->has_other_homes)
        return false;
    pthread_mutex_lock(&homes->lock);
    const yard_member *member = yard_home_among(&homes->members, YARD_HOMES_NOW, world);
    bool is_elsewhere = member && !is_self(homes, member);
    if (is_elsewhere)
        *home = member->name;
    pthread_mutex_unlock(&homes->lock);
    return is_elsewhere;
}
