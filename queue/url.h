/* Redis URLs:
 *
 *   redis://[[user]:password@]host[:port][,host[:port]...][/db]
 *   rediss://...[?ca=FILE&cert=FILE&key=FILE]
 *   redis+sentinel://[[user]:password@]host[:port][,...]/primary[/db][?sentinel_password=...]
 *   unix://[[user]:password@]/path
 *
 * `valkey` may stand for `redis` in a scheme.
 */
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum {
    YARD_MAX_HOSTS = 16,
    YARD_URL_PART_SIZE = 512,
    YARD_PASSWORD_SIZE = 16384 + 1, /* the longest that Redis takes; cloud access tokens are long */
};

typedef struct {
    char host[256]; /* or a socket's path, if `port` is 0 */
    int port;
} yard_address;

/* Its texts are percent-decoded, and empty if not given. */
typedef struct {
    yard_address hosts[YARD_MAX_HOSTS]; /* tried in turn */
    size_t host_count;
    char primary[YARD_URL_PART_SIZE]; /* if set, the hosts are sentinels that know this name */
    int database;
    char user[YARD_URL_PART_SIZE], password[YARD_PASSWORD_SIZE];
    char sentinel_user[YARD_URL_PART_SIZE], sentinel_password[YARD_PASSWORD_SIZE];
    bool tls;
    char ca_file[YARD_URL_PART_SIZE], cert_file[YARD_URL_PART_SIZE], key_file[YARD_URL_PART_SIZE];
} yard_url;

/* Sets *why to a static text, which quotes nothing of the URL, when it returns false. */
bool yard_url_parse(const char *text, yard_url *url, const char **why);

typedef struct {
    char text[272];
} yard_address_text;

yard_address_text yard_address_show(const yard_address *address);
