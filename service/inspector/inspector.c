#include "service/inspector/inspector.h"

#include <microhttpd.h>
#include <string.h>

#include "sdk/client/verbatim.h"
#include "service/base/complain.h"
#include "service/inspector/assets.h"
#include "service/inspector/overview.h"

enum { SHORTEST_TOKEN = 16, WAIT_SLICE_MS = 250, LONGEST_WAIT_MS = 30000 };
enum { CENSUS_STEPS = 2 }; /* few, since the page asks every second */

bool yard_inspector_check_token(const yard_settings *settings)
{
    yard_bytes token = yard_bytes_of(settings->inspector_token);
    return token.size == 0 || (token.size >= SHORTEST_TOKEN && yard_name_valid(token)) ||
           !yard_complain("inspector_token: expected %d to 128 characters of A-Z a-z 0-9 . _ - : /",
                          SHORTEST_TOKEN);
}

static void refuse(yard_page *page, unsigned status, const char *why)
{
    page->status = status;
    fprintf(page->out, "%s\n", why);
}

/* It takes the same time wherever they differ. */
static bool is_same_secret(const char *secret, const char *given)
{
    size_t size = strlen(secret);
    size_t given_size = strlen(given);
    unsigned difference = size != given_size;
    for (size_t i = 0; i < size; i++)
        difference |= (unsigned char)(secret[i] ^ given[i < given_size ? i : given_size]);
    return difference == 0;
}

/* Another site could point its own name at loopback, and have a browser read the worlds for it. */
static bool names_loopback(const char *host)
{
    size_t length = host[0] == '[' ? strcspn(host, "]") + 1 : strcspn(host, ":");
    return (length == 9 && strncmp(host, "localhost", length) == 0) ||
           strncmp(host, "[::1]", 5) == 0 ||
           (strncmp(host, "127.", 4) == 0 && strspn(host, "0123456789.") == length);
}

static bool admit(const yard_inspector *inspector, const yard_page_request *request,
                  yard_page *page)
{
    const char *token = inspector->settings->inspector_token;
    if (token[0] && is_same_secret(token, request->token))
        page->token_to_keep = token;
    else if (token[0])
        refuse(page, MHD_HTTP_FORBIDDEN, "the inspector needs its token: open /?token=TOKEN");
    else if (!inspector->is_on_loopback || request->is_forwarded || !names_loopback(request->host))
        refuse(page, MHD_HTTP_FORBIDDEN,
               "beyond loopback, the inspector needs the setting inspector_token");
    return page->status == MHD_HTTP_OK;
}

static void write_status(const yard_inspector *inspector, const char *partition, yard_page *page)
{
    const yard_settings *settings = inspector->settings;
    char why[512];
    yard_connection *connection = yard_connection_dial(
        inspector->redis_url, partition, (uint32_t)settings->redis_timeout, why, sizeof why);
    json_auto_t *status =
        connection ? yard_overview_read(connection, partition, CENSUS_STEPS) : NULL;
    if (status) {
        json_t *partitions = json_array();
        for (size_t i = 0; i < settings->partitions.count; i++)
            json_array_append_new(partitions, json_string(settings->partitions.items[i]));
        json_object_set_new(status, "partitions", partitions);
        page->content_type = "application/json";
        json_dumpf(status, page->out, JSON_COMPACT);
    } else {
        refuse(page, MHD_HTTP_SERVICE_UNAVAILABLE,
               connection ? yard_connection_error(connection) : why);
    }
    yard_connection_destroy(connection);
}

static void run_job(const yard_inspector *inspector, const char *partition, const char *body,
                    yard_page *page)
{
    char why[512];
    pathyard_client *client =
        yard_client_open_verbatim(inspector->redis_url, partition,
                                  (uint32_t)inspector->settings->redis_timeout, why, sizeof why);
    bool is_sent =
        client && yard_client_send(client, YARD_STREAM_JOBS, body, (yard_bytes){0}, NULL);
    pathyard_result *result = NULL;
    for (int waited = 0; is_sent && !result && waited < LONGEST_WAIT_MS && !inspector->is_stopping;
         waited += WAIT_SLICE_MS)
        result = pathyard_wait(client, WAIT_SLICE_MS);
    if (result && !yard_result_is_disconnected(result)) {
        page->content_type = "application/json";
        fputs(pathyard_result_json(result), page->out);
    } else {
        refuse(page, MHD_HTTP_SERVICE_UNAVAILABLE,
               result    ? pathyard_result_message(result)
               : is_sent ? "no worker answered in time"
               : client  ? "out of memory"
                         : why);
    }
    pathyard_result_free(result);
    pathyard_close(client);
}

/* The first if the request names none; NULL if it names one that is not served. */
static const char *partition_of(const yard_strings *served, const char *wanted)
{
    for (size_t i = 0; i < served->count; i++)
        if (!wanted[0] || strcmp(wanted, served->items[i]) == 0)
            return served->items[i];
    return NULL;
}

static void answer_call(const yard_inspector *inspector, const yard_page_request *request,
                        bool is_job, yard_page *page)
{
    const char *partition = partition_of(&inspector->settings->partitions, request->partition);
    /* A browser sends this type to another site only after asking, which is refused. */
    if (is_job &&
        strncmp(request->content_type, "application/json", strlen("application/json")) != 0)
        refuse(page, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE, "a job is application/json");
    else if (!partition)
        refuse(page, MHD_HTTP_NOT_FOUND, "this worker does not serve that partition");
    else if (is_job)
        run_job(inspector, partition, request->body, page);
    else
        write_status(inspector, partition, page);
}

bool yard_inspector_answer(yard_inspector *inspector, const yard_page_request *request,
                           yard_page *page)
{
    const char *name =
        strcmp(request->path, "/") == 0 ? "index.html" : request->path + (request->path[0] == '/');
    const yard_asset *asset = yard_assets;
    while (asset->name && strcmp(asset->name, name) != 0)
        asset++;
    bool is_job = strcmp(name, "inspect/job") == 0;
    if (!asset->name && !is_job && strcmp(name, "inspect/status") != 0)
        return false;
    if (!admit(inspector, request, page))
        return true;
    if (strcmp(request->method, is_job ? "POST" : "GET") != 0) {
        page->status = MHD_HTTP_METHOD_NOT_ALLOWED;
    } else if (asset->name) {
        page->content_type = asset->content_type;
        fwrite(asset->bytes, 1, asset->size, page->out);
    } else {
        answer_call(inspector, request, is_job, page);
    }
    return true;
}
