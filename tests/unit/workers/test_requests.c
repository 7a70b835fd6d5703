/* What the handlers answer, and how they refuse. The world "w" is 5 by 3 and open. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/must.h"
#include "tests/support/unit.h"
#include "workers/engine/engine.h"
#include "workers/protocol/json.h"

#define PATH "{'op':'path','world':'w',"
#define QUERY "'queries':[{'from':[0,0],'to':[4,2]}]}"
#define FIELD "{'op':'field','world':'w',"
#define PAINT                                                                                      \
    "{'op':'world.edit','world':'w','changes':[{'do':'paint','rect':[0,0,5,3],'terrain':0},{'do':" \
    "'paint',"
#define CHANGE                                                                                     \
    "{'op':'world.edit','world':'w','changes':[{'do':'paint','rect':[0,0,5,3],'terrain':0},{'do':"
#define WHAT_IF(changes) "'changes':[" changes "],"
#define CREATE "{'op':'world.create','world':'n',"
#define BAD "'bad_request','message':'"

/* Single quotes stand for double ones. */
static const struct row {
    const char *name, *request, *reply, *data;
} rows[] = {
    {"a path", PATH QUERY, "'results':[{'status':'found','cost':4.82843,'path':[[0,0],", NULL},
    {"only a cost", PATH "'output':'cost'," QUERY, "'cost':4.82843}]", NULL},
    {"whole reals", PATH "'queries':[{'from':[0.0,0],'to':[2e0,0]}]}", "'path':[[0,0],[2,0]]",
     NULL},
    {"far cells", PATH "'queries':[{'from':[0,0],'to':[4294967296,0]}]}", "out_of_bounds", NULL},
    {"no queries", PATH "'queries':[]}", "'results':[]", NULL},
    {"what if", PATH "'changes':[{'do':'paint','line':[[2,0],[2,2]],'terrain':0}]," QUERY,
     "unreachable", NULL},
    {"reach", "{'op':'reach','world':'w'," QUERY, "{'status':'ok','reachable':true}", NULL},
    {"info", "{'op':'info','world':'w'}",
     "'width':5,'height':3,'floors':1,'origin':[0,0],'grid':'square'", NULL},
    {"terrain", "{'op':'terrain','world':'w','region':[3,1,9,9]}",
     "'rows':[[1,2],[1,2]],'region':[3,1,2,2]", NULL},
    {"matrix",
     "{'op':'matrix','world':'w','mode':'exact','sources':[[0,0],[9,9],[1,0]],'targets':[[4,0],[0,"
     "2]]}",
     "'costs':[[4,2],[null,null],[3,2.41421]]", NULL},
    {"empty matrix", "{'op':'matrix','world':'w','mode':'exact','sources':[[0,0]],'targets':[]}",
     "'costs':[[]]", NULL},
    {"directions", FIELD "'at':[[0,0],[4,0],[4,2],[9,9]],'queries':[{'to':[4,0]}]}",
     "'values':[0,8,6,255]", NULL},
    {"headings",
     FIELD "'format':'heading','at':[[0,0],[4,0],[4,2],[3,1]],'queries':[{'to':[4,0]}]}",
     "'values':[0,254,180,210]", NULL},
    {"bad goals", FIELD "'at':[[0,0]],'queries':[{'to':[5,0]},{'to_any':[[5,0],[0,0]]}]}",
     "out_of_bounds'},{'status':'ok','values':[8]", NULL},
    {"a bridge ends at the world's edge",
     PATH WHAT_IF("{'do':'profile','name':'default','costs':{'0':1},'size':3}") QUERY,
     "goal_blocked", NULL},
    {"a large unit within 0 covers its goal",
     PATH WHAT_IF("{'do':'profile','name':'default','size':2}") "'queries':[{'from':[0,1],'to':[4,"
                                                                "2],'within':0}]}",
     "'cost':3,'path':[[0,1],[3,1]]", NULL},
    {"penalties are capped",
     PATH WHAT_IF("{'do':'area','name':'a','rect':[0,0,5,3],'penalty':9000},{'do':'area','name':'b'"
                  ",'rect':[0,0,5,3],'penalty':9000}") "'queries':[{'from':[0,0],'to':[1,0]}]}",
     "'cost':10000,", NULL},
    {"a name changes its kind",
     "{'op':'info'," WHAT_IF(
         "{'do':'area','name':'a','cells':[],'block':true},{'do':'fence','name':'a','edges':[]},{'"
         "do':'switch','name':'a','active':false}") "'world':'w'}",
     "'areas':[],'links':[],'fences':['a'],'ramps':[],'inactive':['a']", NULL},
    {"costs under areas",
     "{'op':'terrain','costs':true," WHAT_IF(
         "{'do':'area','name':'a','rect':[1,0,2,1],'cost':700}") "'world':'w'}",
     "'rows':[[1,1,700,2,1,2],", NULL},
    {"all goals are bad",
     PATH WHAT_IF("{'do':'paint','cells':[[1,1]],'terrain':0}") "'queries':[{'from':[0,0],'to_any':"
                                                                "[[1,1],[9,9]]},{'from':[0,0],'to_"
                                                                "any':[[1,1]]},{'from':[0,0],'to_"
                                                                "any':[[9,9],[1,1],[0,2]]}]}",
     "out_of_bounds'},{'status':'goal_blocked'},{'status':'found','cost':2,'goal':2,", NULL},
    {"sight of a wall",
     "{'op':'sight','world':'w'," WHAT_IF("{'do':'paint','cells':[[4,2]],'terrain':0}") QUERY,
     "{'status':'goal_blocked','clear':false,'hit':[4,2]}", NULL},
    {"nothing is near",
     "{'op':'nearest','world':'w'," WHAT_IF(
         "{'do':'paint','rect':[0,0,5,3],'terrain':0}") "'queries':[{'at':[0,0]},{'at':[0,0],'"
                                                        "reachable_from':[0,0]}]}",
     "unreachable'},{'status':'start_blocked'}", NULL},
    {"a path leaves the world",
     "{'op':'check','world':'w','queries':[{'path':[[0,0],[4,0],[5,0]]}]}",
     "{'status':'out_of_bounds','valid':false,'broken_at':1}", NULL},
    {"no fields", FIELD "'queries':[]}", "'results':[],'cache_hits':0", NULL},

    {"not JSON", "{'op':", BAD "body: not valid JSON at byte 6", NULL},
    {"not an object", "[]", BAD "body: expected an object", NULL},
    {"a key twice", PATH "'world':'w'," QUERY, "duplicate object key", NULL},
    {"deep", PATH "'queries':[[[[[[[[[[[[[[[[[", "'too_large','message':'body: nested", NULL},
    {"no op", "{}", BAD "op: missing", NULL},
    {"unknown op", "{'op':'paths'}", BAD "op: expected one of: path ", NULL},
    {"unknown field", PATH "'mod':'fast'," QUERY, BAD "mod: unknown field", NULL},
    {"unknown query field", PATH "'queries':[{'from':[0,0],'too':[0,0]}]}",
     BAD "queries[0].too: unknown", NULL},
    {"missing end", PATH "'queries':[{'from':[0,0]}]}", BAD "queries[0].to: missing", NULL},
    {"half a cell", PATH "'queries':[{'from':[0,0],'to':[0.5,0]}]}",
     BAD "queries[0].to: expected [x, y]", NULL},
    {"null", PATH "'mode':null," QUERY, BAD "mode: expected one of: fast exact", NULL},
    {"any angle", PATH "'mode':'any_angle'," QUERY, "'cost':4.47214,'path':[[0.5,0.5],[4.5,2.5]]",
     NULL},
    {"any angle over costs",
     PATH "'mode':'any_angle'," WHAT_IF("{'do':'paint','cells':[[1,1]],'terrain':7}") QUERY,
     "'unsupported','message':'mode: any_angle is not for this world and profile: its free cells",
     NULL},
    {"any angle in cells", PATH "'mode':'any_angle','output':'cells'," QUERY,
     BAD "output: any_angle", NULL},
    {"a radius for cells", PATH "'turn_radius':2," QUERY, BAD "turn_radius: it needs", NULL},
    {"unknown world", "{'op':'info','world':'v'}", "unknown_world", NULL},
    {"bad name", "{'op':'info','world':'a b'}", BAD "world: expected a name", NULL},
    {"unknown profile", PATH "'profile':'boat'," QUERY, "unknown_profile", NULL},
    {"lost edit", PATH "'after':'2-0'," QUERY, "version_lost", NULL},
    {"lost world", "{'op':'info','world':'v','after':'2-0'}", "version_lost", NULL},
    {"two kinds of goal", FIELD "'queries':[{'to':[0,0],'to_any':[[0,0]]}]}",
     BAD "queries[0]: expected only one of", NULL},
    {"region outside", FIELD "'region':[5,0,1,1],'queries':[{'to':[0,0]}]}", BAD "region:", NULL},

    {"terrain too high", PAINT "'cells':[],'terrain':256}]}",
     BAD "changes[1].terrain: expected a whole number from 0 to 255", NULL},
    {"two shapes", PAINT "'cells':[],'line':[],'terrain':1}]}",
     BAD "changes[1]: expected exactly one", NULL},
    {"negative size", PAINT "'rect':[0,0,-1,1],'terrain':1}]}", BAD "changes[1].rect[2]:", NULL},
    {"negative radius", PAINT "'circle':[0,0,-1],'terrain':1}]}",
     BAD "changes[1].circle[2]:", NULL},
    {"far point", PAINT "'line':[[0,0],[1e12,0]],'terrain':1}]}", BAD "changes[1].line[1]:", NULL},
    {"two aims", PATH "'queries':[{'from':[0,0],'to':[0,0],'away_from':[0,0]}]}",
     BAD "queries[0]: expected only one", NULL},
    {"no distance", PATH "'queries':[{'from':[0,0],'away_from':[0,0]}]}",
     BAD "queries[0].distance: missing", NULL},
    {"no effect", CHANGE "'area','name':'a','cells':[],'gate':true}]}",
     BAD "changes[1]: an area needs an effect", NULL},
    {"too expensive", CHANGE "'area','name':'a','cells':[],'cost':10001}]}",
     BAD "changes[1].cost: expected a whole number from 1 to 10000", NULL},
    {"unknown name", CHANGE "'remove','name':'a'}]}",
     BAD "changes[1]: there is no area, link, fence or ramp", NULL},
    {"link outside", CHANGE "'link','name':'a','from':[0,0],'to':[5,0],'cost':1}]}",
     BAD "changes[1]: from and to must be in the world", NULL},
    {"fence at a corner", CHANGE "'fence','name':'a','edges':[[[0,0],[0,1]],[[0,0],[1,1]]]}]}",
     BAD "changes[1]: the cells of edges[1] do not share an edge", NULL},
    {"far fence", CHANGE "'fence','name':'a','edges':[[[1e12,0],[-1e12,0]]]}]}",
     BAD "changes[1]: its shape is out of range", NULL},
    {"bad terrain key", CHANGE "'profile','name':'a','costs':{'256':1}}]}",
     BAD "changes[1].costs.256: expected a terrain", NULL},
    {"bad tag", CHANGE "'profile','name':'a','tags':['a b']}]}",
     BAD "changes[1].tags[0]: expected a name", NULL},
    {"entering diagonally", CHANGE "'profile','name':'a','charge':'enter'}]}",
     BAD "changes[1]: charge: enter needs", NULL},
    {"diagonals on hexes",
     CREATE "'width':1,'height':1,'fill':1,'grid':'odd-q','changes':[{'do':'profile','name':'a','"
            "diagonal':'clear'}]}",
     BAD "changes[0].diagonal: it is for square", NULL},
    {"short data", CREATE "'width':2,'height':2}", BAD "data: 3 bytes, but width and height make 4",
     "abc"},
    {"data and fill", CREATE "'width':1,'height':1,'fill':1}", BAD "data: give either", "a"},
    {"stray data", "{'op':'world.delete','world':'w'}", BAD "data: this operation takes none", "a"},
    {"too wide", CREATE "'width':8193,'height':1,'fill':1}", "'too_large','message':'width:", NULL},
    {"name taken", "{'op':'world.fork','world':'w','from':'w'}", "world_exists", NULL},
    {"conflict", "{'op':'world.delete','world':'w','if_version':'9-0'}", "version_conflict", NULL},
    {"not saved worlds", "{'op':'partition.restore'}", BAD "data: it is not a file", "abc"},
};

static char *requoted(const char *text)
{
    char *copy = strdup(text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return copy;
}

static yard_engine *with_world(void)
{
    yard_engine *offline = yard_engine_create((yard_cache_options){0});
    assert_true(yard_engine_edit(
                    offline,
                    "{\"op\":\"world.create\",\"world\":\"w\",\"width\":5,\"height\":3,\"fill\":1}",
                    NULL, 0)
                    .ok);
    return offline;
}

static void reply_is_right_and_nothing_changes(void **state)
{
    const struct row *row = *state;
    yard_engine *offline = with_world();
    char *request = requoted(row->request);
    char *expected = requoted(row->reply);
    bool is_edit = strstr(request, "\"world.") || strstr(request, "\"partition.");
    yard_engine_reply reply =
        is_edit ? yard_engine_edit(offline, request, row->data, row->data ? strlen(row->data) : 0)
                : yard_engine_job(offline, request);
    assert_contains(reply.json, expected);
    json_t *parsed = json_loads(reply.json, 0, NULL);
    assert_non_null(parsed);
    json_decref(parsed);
    assert_contains(yard_engine_job(offline, "{\"op\":\"terrain\",\"world\":\"w\"}").json,
                    "\"version\":\"1-0\",\"rows\":[[1,5],[1,5],[1,5]]");
    free(request);
    free(expected);
    yard_engine_destroy(offline);
}

static char *repeated(const char *start, const char *item, size_t count, const char *end)
{
    char *text = must_allocate(strlen(start) + count * strlen(item) + strlen(end) + 1, 1);
    char *at = stpcpy(text, start);
    for (size_t i = 0; i < count; i++)
        at = stpcpy(at, item);
    stpcpy(at - 1, end); /* over the last comma */
    return text;
}

static void size_limits_hold_on_both_sides(NO_STATE)
{
    const char *start = "{\"op\":\"reach\",\"world\":\"w\",\"queries\":[";
    const char *query = "{\"from\":[0,0],\"to\":[1,1]},";
    const struct {
        const char *item;
        size_t count;
        const char *reply;
    } cases[] = {{query, 100000, "\"results\""},
                 {query, 100001, "queries: 100001 items is over the limit"},
                 {"0,", YARD_MAX_BODY_VALUES, "body: more than"},
                 {" ", YARD_MAX_BODY_BYTES, "bytes is over the limit"}};
    yard_engine *offline = with_world();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *request = repeated(start, cases[i].item, cases[i].count, "]}");
        assert_contains(yard_engine_job(offline, request).json, cases[i].reply);
        free(request);
    }
    yard_engine_destroy(offline);
}

static uint64_t navs_built_to_steer(const char *diagonal)
{
    char text[300];
    snprintf(text, sizeof text,
             "{'op':'steer','world':'w','agents':[{'at':[0.5,0.5],'to':[4.5,2.5]}],"
             "'changes':[{'do':'profile','name':'default','diagonal':'%s'}]}",
             diagonal);
    yard_engine *offline = with_world();
    char *request = requoted(text);
    assert_true(yard_engine_job(offline, request).ok);
    uint64_t builds = yard_cache_read_stats(yard_engine_cache(offline)).builds;
    free(request);
    yard_engine_destroy(offline);
    return builds;
}

static void steering_builds_only_the_nav_that_it_uses(NO_STATE)
{
    assert_int_equal(navs_built_to_steer("always"), navs_built_to_steer("clear"));
}

int main(void)
{
    enum { OTHERS = 2 };
    struct CMUnitTest tests[OTHERS + COUNT_OF(rows)] = {
        cmocka_unit_test(size_limits_hold_on_both_sides),
        cmocka_unit_test(steering_builds_only_the_nav_that_it_uses)};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        tests[OTHERS + i] = row_test(reply_is_right_and_nothing_changes, rows[i]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
