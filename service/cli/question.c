#include "service/cli/question.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void yard_question_begin(yard_question *question, const yard_call *call)
{
    size_t world_words = yard_call_option(call, "map") ? 0 : 1;
    *question = (yard_question){.call = call,
                                .world = world_words ? call->words[0] : "map",
                                .cells = call->words + world_words,
                                .cell_count = call->word_count - world_words};
}

json_t *yard_question_numbers(const yard_question *question, const char *text, size_t count)
{
    json_t *numbers = json_array();
    const char *next = text;
    for (size_t i = 0; i < count; i++) {
        char *end;
        errno = 0;
        long long number = strtoll(next, &end, 10);
        if (end == next || errno || *end != (i + 1 < count ? ',' : '\0')) {
            yard_call_misuse(question->call, "expected %s, not \"%s\"",
                             count == 2 ? "a cell as X,Y" : "X,Y,WIDTH,HEIGHT", text);
            json_decref(numbers);
            return NULL;
        }
        json_array_append_new(numbers, json_integer(number));
        next = end + 1;
    }
    return numbers;
}

bool yard_question_pass_number(const yard_question *question, json_t *object, const char *flag)
{
    const char *text = yard_call_option(question->call, flag);
    if (!text)
        return true;
    char *end;
    double number = strtod(text, &end);
    if (end == text || *end || !isfinite(number)) {
        yard_call_misuse(question->call, "--%s: expected a number", flag);
        return false;
    }
    char field[32];
    snprintf(field, sizeof field, "%s", flag);
    for (char *dash = field; (dash = strchr(dash, '-'));)
        *dash = '_';
    json_object_set_new(object, field, json_real(number));
    return true;
}

void yard_question_pass_switch(const yard_question *question, json_t *object, const char *flag)
{
    if (yard_call_option(question->call, flag))
        json_object_set_new(object, flag, json_true());
}

bool yard_question_ask(yard_question *question, json_t *body)
{
    const char *map = yard_call_option(question->call, "map");
    question->has_bad_flags = !yard_check_map_flags(question->call, map);
    if (question->has_bad_flags ||
        (map ? !yard_session_open_map(&question->session, question->call, question->world)
             : !yard_session_connect(&question->session, question->call))) {
        json_decref(body);
        return false;
    }
    json_object_set_new(body, "world", json_string(question->world));
    const char *profile = yard_call_option(question->call, "profile");
    if (profile)
        json_object_set_new(body, "profile", json_string(profile));
    question->reply = yard_session_ask(&question->session, YARD_STREAM_JOBS, body, (yard_bytes){0});
    question->result = json_array_get(json_object_get(question->reply, "results"), 0);
    return question->reply != NULL;
}

bool yard_question_fetch_scene(yard_question *question, yard_scene *scene, json_t *region)
{
    return yard_scene_fetch(scene, &question->session, question->reply,
                            yard_call_option(question->call, "profile"), region);
}

int yard_question_end(yard_question *question, bool succeeded)
{
    json_decref(question->reply);
    yard_session_close(&question->session);
    if (question->has_bad_flags)
        return YARD_EXIT_USAGE;
    return succeeded ? YARD_EXIT_OK : YARD_EXIT_FAILED;
}
