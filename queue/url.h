/* Redis URLs: redis://[[user]:password@]host[:port][/db] and unix:///path. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char host[256]; /* empty for a unix socket */
    int port;
    char socket_path[108];
    char user[256], password[1024]; /* percent-decoded; empty for none */
    int database;
    char shown[300]; /* the address without its credentials, for messages */
} yard_url;

/* Sets *why to a static text, which quotes nothing of the URL, when it returns false. */
bool yard_url_parse(const char *text, yard_url *url, const char **why);
