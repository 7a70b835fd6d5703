#include "tests/support/marching.h"

#include <stdlib.h>

#include "maps/cache/variant.h"
#include "maps/crowd/formation/formation.h"
#include "maps/query/path/place.h"
#include "tests/support/must.h"

enum { LARGEST = 3, SECONDS_TO_SETTLE = 5 };

static const double speed_used = 0.8;

typedef struct {
    match *game;
    size_t side;
    yard_formation formation;
    double clock;
    double asked_at;                     /* in the match's seconds */
    double distances, in_place, samples; /* sums */
} army;

/* As the loop asks. An army that stands in the way is the second. */
static void list_by_army(crowd *scene)
{
    const size_t count = scene->query.agent_count;
    yard_agent *mixed = must_allocate(count, sizeof *mixed);
    memcpy(mixed, scene->agents, count * sizeof *mixed);
    for (size_t i = 0; i < count; i++)
        scene->agents[i % 2 * (count / 2) + i / 2] = mixed[i];
    free(mixed);
}

static size_t index_of(const army *own, size_t unit)
{
    return own->side * (own->game->scene.query.agent_count / 2) + unit;
}

static yard_agent *agent_of(const army *own, size_t unit)
{
    return &own->game->scene.agents[index_of(own, unit)];
}

static double end_of(const army *own)
{
    return own->formation.timetable[own->formation.time_count - 1].seconds;
}

/* Units are placed as the job places them in world coordinates. */
static void ask(army *own)
{
    const crowd *scene = &own->game->scene;
    yard_formation_unit units[YARD_MAX_FORMATION_UNITS];
    const yard_formation_request request = {
        .units = units,
        .unit_count = scene->query.agent_count / 2,
        .profile = &yard_default_profile,
        .to = yard_absolute_cell_under(own->game->goals[own->side]),
        .facing = own->formation.facing,
        .gap = 1};
    yard_nav_data *navs[LARGEST + 1] = {0};
    for (size_t i = 0; i < request.unit_count; i++) {
        const yard_agent *agent = agent_of(own, i);
        const int32_t size = (int32_t)ceil(2 * agent->radius);
        units[i] = (yard_formation_unit){.size = size, .speed = speed_used * agent->max_speed};
        const yard_profile_variant variant = {request.profile, size,
                                              .diagonal = YARD_DIAGONAL_CLEAR};
        if (!navs[size])
            MUST(yard_nav_open_variant(scene->engine.cache, scene->world.snapshot, variant,
                                       (yard_nav_spec){0}, &navs[size]));
        yard_place(navs[size], agent->position, &units[i].at, (yard_stop){0});
    }
    yard_formation_clear(&own->formation);
    MUST(yard_formation_plan(scene->engine.cache, scene->world.snapshot, scene->engine.searcher,
                             &request, &own->formation));
    for (int32_t size = 1; size <= LARGEST; size++)
        yard_nav_close(navs[size]);
    own->clock = 0;
}

/* Judged by the last step's statuses. */
static bool is_overdue(const army *own)
{
    for (size_t i = 0; i < own->formation.unit_count; i++)
        if (own->game->scene.results[index_of(own, i)].status != YARD_ANSWER_ARRIVED)
            return own->clock > end_of(own) + SECONDS_TO_SETTLE;
    return false;
}

static void lead(army *own)
{
    const yard_formation *formation = &own->formation;
    double distance = yard_formation_distance(formation, own->clock);
    size_t marching = 0;
    size_t late = 0;
    for (size_t i = 0; i < formation->unit_count; i++) {
        const yard_point at = from_above(agent_of(own, i)->position);
        if (formation->orders[i].status != YARD_ANSWER_OK)
            continue;
        marching++;
        late += yard_formation_is_late(formation, i, distance, at);
        if (own->clock >= end_of(own))
            continue;
        const double miss = yard_distance(at, yard_formation_position(formation, i, distance));
        own->distances += miss;
        own->in_place += miss <= 1;
        own->samples++;
    }
    own->clock += own->game->scene.query.time_step * yard_formation_clock_rate(late, marching);
    distance = yard_formation_distance(formation, own->clock);
    for (size_t i = 0; i < formation->unit_count; i++) {
        yard_agent *agent = agent_of(own, i);
        const bool has_slot = formation->orders[i].status == YARD_ANSWER_OK;
        agent->target =
            on_ground(has_slot ? yard_formation_position(formation, i, distance) : formation->goal);
        agent->within = has_slot && own->clock < end_of(own) ? 0 : agent->radius;
    }
}

/* A player gives no more orders to an army that is nearly there. */
static bool is_ordered_again(const army *own, double seconds, double order_interval)
{
    return seconds >= own->asked_at + order_interval &&
           own->clock + SECONDS_TO_SETTLE < end_of(own);
}

marching_outcome marching_run(match *game, double max_seconds, double order_interval)
{
    marching_outcome outcome = {0};
    army armies[2] = {{game, 0}, {game, 1}};
    bool is_over = false;
    list_by_army(&game->scene);
    while (!is_over) {
        match_build(game, outcome.crowd.seconds);
        for (army *own = armies; own < armies + 2; own++) {
            const bool is_first = !own->formation.orders;
            if (is_first || is_overdue(own) ||
                is_ordered_again(own, outcome.crowd.seconds, order_interval)) {
                ask(own);
                own->asked_at = outcome.crowd.seconds;
                outcome.plans++;
            }
            if (is_first)
                outcome.planned_seconds = fmax(outcome.planned_seconds, end_of(own));
            lead(own);
        }
        is_over = !crowd_step(&game->scene, max_seconds, &outcome.crowd) &&
                  (outcome.crowd.seconds >= max_seconds || (armies[0].clock >= end_of(&armies[0]) &&
                                                            armies[1].clock >= end_of(&armies[1])));
    }
    const double samples = armies[0].samples + armies[1].samples;
    outcome.mean_distance = (armies[0].distances + armies[1].distances) / samples;
    outcome.share_in_place = (armies[0].in_place + armies[1].in_place) / samples;
    yard_formation_clear(&armies[0].formation);
    yard_formation_clear(&armies[1].formation);
    return outcome;
}
