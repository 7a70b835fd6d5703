#include "tests/unit/sdk/workload.h"

#include <stdio.h>
#include <string.h>

#include "tests/support/rng.h"

#define FEATURES                                                                                   \
    "{'do':'link','name':'up','from':[2,2],'to':[150,30],'cost':9,'both_ways':true},"              \
    "{'do':'link','name':'down','from':[152,32],'to':[190,190],'cost':2.5},"                       \
    "{'do':'fence','name':'rail','edges':[[[4,2],[5,2]],[[4,3],[5,3]],[[4,4],[5,4]]]},"            \
    "{'do':'area','name':'gate','rect':[100,0,2,200],'block':true,'gate':true,'except':['red']},"  \
    "{'do':'area','name':'mud','circle':[60,60,20],'penalty':4}"
#define DECK                                                                                       \
    "{'do':'paint','rect':[6,0,145,34],'floor':1,'terrain':1},"                                    \
    "{'do':'ramp','name':'west','edges':[[[5,2],[6,2,1]],[[5,3],[6,3,1]],[[5,4],[6,4,1]],[[5,5],[" \
    "6,5,1]]]},"                                                                                   \
    "{'do':'ramp','name':'east','edges':[[[150,30,1],[151,30]],[[150,31,1],[151,31]],[[150,32,1]," \
    "[151,32]]]},"                                                                                 \
    "{'do':'link','name':'ladder','from':[9,9],'to':[9,9,1],'cost':3,'both_ways':true}"
#define PROFILE(fields) "{'do':'profile','name':'default'," fields "}"

const workload_world workload_worlds[WORKLOAD_WORLDS] = {
    {"walls", "'grid':'square'", false},
    {"costs", "'origin':[-1,-1]", true},
    {"hexes", "'grid':'odd-r'", false},
    {"hexes with costs", "'grid':'even-q','changes':[" PROFILE("'charge':'enter'") "]", true},
    {"features", "'changes':[" FEATURES "," PROFILE("'tags':['red']") "]", false},
    {"a large unit", "'changes':[" PROFILE("'size':2,'wall_margin':2") "]", true},
    {"no diagonals", "'changes':[" FEATURES "," PROFILE("'diagonal':'never'") "]", true},
    {"floors", "'floors':2,'changes':[" DECK "]", false, true},
};

#define JOB(op) "{'op':'" op "','world':'w',"
#define TRIPS                                                                                      \
    "'queries':[{'from':[3,3],'to':[192,191]},{'from':[151,31],'to':[3,4]},{'from':[3,3],'to':[8," \
    "7]}]}"
#define CELLS "[[3,3],[8,7],[151,31],[192,191],[41,41]]"
#define GOAL "'queries':[{'to':[192,191]}]}"
#define IN_WORLD "'coordinates':'world',"
#define TRUE_TRIPS                                                                                 \
    "'queries':[{'from':[0.2,3.3],'to':[11.9,7.7]},{'from':[3.1,3.7],'to':[90.4,80.1],'within':6}" \
    ","                                                                                            \
    "{'from':[3.1,3.7],'away_from':[[4.2,4.1],[1,9]],'distance':20.5}]}"
#define AS_A_DISC "'changes':[" PROFILE("'radius':0.8") "],"
#define TARGETS                                                                                    \
    "'changes':[{'do':'area','name':'keep','rect':[7,7,3,2],'block':true},"                        \
    "{'do':'fence','name':'hedge','edges':[[[6,5],[6,6]]],'opaque':true}],"
#define GOALS(from)                                                                                \
    "'queries':[{" from "'to_area':'keep'},{" from "'to_area':'keep','within':4},"                 \
    "{" from "'to_area':'keep','within':3,'sight':true},"                                          \
    "{" from "'to_any':[[8,3],[151,31]],'bias':[400.5,0],'within':2,'sight':true},"                \
    "{" from "'away_from':[[1,0],[1,1],[0,1]],'distance':9}]}"
#define SIEGE                                                                                      \
    "'changes':[" PROFILE("'breach':true") ",{'do':'area','name':'wall','rect':[0,5,200,1],"       \
                                           "'block':true,'breach_cost':7},{'do':'area','name':'"   \
                                           "guard','rect':[2,2,5,2],'stop':true}],"

const char *const workload_requests[] = {
    JOB("reach") TRIPS,
    JOB("path") TRIPS,
    JOB("path") "'output':'cost'," TRIPS,
    JOB("path") "'mode':'exact','output':'cells'," TRIPS,
    JOB("path") "'mode':'any_angle'," TRIPS,
    JOB("path") "'output':'smooth','turn_radius':2," TRIPS,
    JOB("path") "'turn_cost':3,'variation':7," TRIPS,
    JOB("path") "'mode':'exact','turn_cost':2,'queries':[{'from':[3,3],'to':[8,7]}]}",
    JOB("path") "'partial':true,'escape':true,'queries':[{'from':[41,41],'to_any':" CELLS "},"
                "{'from':[3,3],'to':[41,41]},{'from':[3,3],'to':[90,90],'within':6},"
                "{'from':[3,3],'away_from':[4,4],'distance':50}]}",
    JOB("field") GOAL,
    JOB("field") "'format':'cost','region':[20,20,70,70],'partial':true," GOAL,
    JOB("field") "'format':'cost','mode':'exact','at':" CELLS "," GOAL,
    JOB("field") "'format':'heading'," GOAL,
    JOB("matrix") "'sources':" CELLS ",'targets':" CELLS "}",
    JOB("matrix") "'mode':'exact','sources':[[3,3]],'targets':" CELLS "}",
    JOB("range") "'queries':[{'from':[3,3],'max_cost':12}]}",
    JOB("nearest") "'queries':[{'at':[41,41],'reachable_from':[3,3]}]}",
    JOB("random") "'queries':[{'from':[3,3],'radius':90,'seed':5}]}",
    JOB("sight") TRIPS,
    JOB("check") "'queries':[{'path':[[3,3],[3,6],[6,6]]}]}",
    JOB("regions") "'at':" CELLS "}",
    JOB("terrain") "'region':[30,30,8,8],'costs':true,'portals':true}",
    JOB("formation") "'to':[151,31],'units':[{'at':[3,3]},{'at':[6,6],'speed':2},{'at':[2,7]}]}",
    JOB("steer") "'agents':[{'at':[3.5,3.5],'to':[151.5,31.5]},{'at':[3.5,4.5],'wish':[0,-1]}]}",
    JOB("path") IN_WORLD "'turn_radius':1," TRUE_TRIPS,
    JOB("path") IN_WORLD "'output':'waypoints'," AS_A_DISC TRUE_TRIPS,
    JOB("path") IN_WORLD "'mode':'any_angle'," AS_A_DISC TRUE_TRIPS,
    JOB("check") IN_WORLD "'one_turn':true,'queries':[{'path':[[0.2,3.3],[3.5,3.5],[9.1,0.2]]}]}",
    JOB("path") TARGETS GOALS("'from':[0,0],"),
    JOB("field") "'format':'cost','at':" CELLS "," TARGETS GOALS(""),
    JOB("field") "'format':'heading','partial':true,'queries':[{'away_from':[5,5],'distance':30}]}",
    JOB("path") "'one_turn':true,'partial':true," SIEGE "'queries':[{'from':[3,2],'to':[3,9]},"
                "{'from':[4,0],'to':[4,9]}]}",
    JOB("formation") IN_WORLD TARGETS "'to_area':'keep','units':[{'at':[1.2,1.7]},{'at':[3.1,1]}]}",
    JOB("steer") TARGETS "'agents':[{'at':[1.5,1.5],'to_area':'keep'}]}",
    JOB("steer") "'agents':[{'at':[1,1],'to':[9,3],'radius':0.6},{'at':[3,2],'max_speed':0}]}",
    JOB("world.edit") "'changes':[{'do':'paint','line':[[20,90],[130,70]],'terrain':0},"
                      "{'do':'area','name':'hut','polygon':[[70,9],[90,9],[80,30]],'block':true}]}",
    JOB("path") TRIPS,
    JOB("path") "'mode':'exact','changes':[{'do':'remove','name':'hut'}]," TRIPS,
    JOB("field") GOAL,
    "{'op':'world.fork','world':'copy','from':'w','replace':true}",
    "{'op':'info','world':'copy'}",
    NULL,
};

enum { MAX_REQUEST_BYTES = 2048 };

static const char *with_double_quotes(const char *text, char json[MAX_REQUEST_BYTES])
{
    snprintf(json, MAX_REQUEST_BYTES, "%s", text);
    for (char *at = json; (at = strchr(at, '\''));)
        *at = '"';
    return json;
}

static void paint(uint8_t *terrain, yard_rect area, int32_t value)
{
    for (int32_t y = area.y; y < area.y + area.height; y++)
        memset(&terrain[y * WORKLOAD_SIDE + area.x], value, (size_t)area.width);
}

const char *workload_create(pathyard_engine *engine, const workload_world *world)
{
    const size_t area_of_floor = (size_t)WORKLOAD_SIDE * WORKLOAD_SIDE;
    uint8_t terrain[2 * WORKLOAD_SIDE * WORKLOAD_SIDE] = {0};
    memset(terrain, 1, area_of_floor);
    rng random = {1};
    for (int i = 0; i < 300; i++) {
        yard_rect area;
        area.x = rng_between(&random, 0, WORKLOAD_SIDE - 20);
        area.y = rng_between(&random, 0, WORKLOAD_SIDE - 20);
        area.width = rng_between(&random, 1, 20);
        area.height = rng_between(&random, 1, 20);
        if (i % 2)
            paint(terrain, (yard_rect){area.x, area.y, area.width / 2, area.height / 2}, 0);
        else if (world->has_costs)
            paint(terrain, area, rng_between(&random, 2, 30));
    }
    /* The requests' cells are free, but for [41, 41]. */
    paint(terrain, (yard_rect){0, 0, 12, 12}, 1);
    paint(terrain, (yard_rect){146, 26, 12, 12}, 1);
    paint(terrain, (yard_rect){186, 186, 12, 12}, 1);
    paint(terrain, (yard_rect){39, 39, 6, 6}, 0);

    char text[MAX_REQUEST_BYTES], json[MAX_REQUEST_BYTES];
    snprintf(text, sizeof text, JOB("world.create") "'width':%d,'height':%d,'replace':true,%s}",
             WORKLOAD_SIDE, WORKLOAD_SIDE, world->fields);
    return pathyard_engine_edit(engine, with_double_quotes(text, json), terrain,
                                (1 + world->has_deck) * area_of_floor);
}

const char *workload_send(pathyard_engine *engine, const char *request)
{
    char json[MAX_REQUEST_BYTES];
    with_double_quotes(request, json);
    return strstr(request, "'world.") ? pathyard_engine_edit(engine, json, NULL, 0)
                                      : pathyard_engine_job(engine, json);
}

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static size_t varying_length(const char *text)
{
    static const char *const names[] = {"\"version\":", "\"key\":", "\"cache_hits\":"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        size_t length = strlen(names[i]);
        if (strncmp(text, names[i], length) == 0)
            return length + (text[length] == '"' ? strcspn(text + length + 1, "\"") + 2
                                                 : strspn(text + length, "0123456789"));
    }
    return 0;
}

uint64_t workload_hash(pathyard_engine *engine, const char *reply, uint64_t hash)
{
    if (!reply) {
        const char *error = pathyard_engine_error(engine);
        return hash_bytes(hash, error, strcspn(error, ":"));
    }
    size_t size = 0;
    bool has_field = strstr(reply, "\"key\":");
    for (const char *at = reply; *at;) {
        size_t skipped = *at == '"' ? varying_length(at) : 0;
        hash = skipped ? hash : hash_bytes(hash, at, 1);
        at += skipped ? skipped : 1;
    }
    const void *field = has_field ? pathyard_engine_field(engine, NULL, &size) : NULL;
    return hash_bytes(hash, field, size);
}
