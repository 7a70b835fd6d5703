#include "queue/tls.h"

#include <arpa/inet.h>
#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

void yard_tls_skip_exit_cleanup(void)
{
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL);
}

const char *yard_tls_error(void)
{
    const char *reason = ERR_reason_error_string(ERR_peek_last_error());
    return reason ? reason : "the connection ended or timed out; does this port speak TLS?";
}

static const char *load_files(SSL_CTX *settings, const yard_url *url)
{
    if (url->ca_file[0] ? !SSL_CTX_load_verify_locations(settings, url->ca_file, NULL)
                        : !SSL_CTX_set_default_verify_paths(settings))
        return "cannot read the CA certificates";
    const char *key_file = url->key_file[0] ? url->key_file : url->cert_file;
    if (url->cert_file[0] && (!SSL_CTX_use_certificate_chain_file(settings, url->cert_file) ||
                              !SSL_CTX_use_PrivateKey_file(settings, key_file, SSL_FILETYPE_PEM)))
        return "cannot read the client's certificate and key";
    return NULL;
}

/* The files are read for each connection, so that renewed certificates are taken up. */
static SSL *create_session(const yard_url *url, const char **why)
{
    SSL_CTX *settings = SSL_CTX_new(TLS_client_method());
    *why = "out of memory";
    if (!settings)
        return NULL;
    SSL_CTX_set_min_proto_version(settings, TLS1_2_VERSION);
    SSL_CTX_set_verify(settings, SSL_VERIFY_PEER, NULL);
    /* Redis's replies state their own length, so one that is cut short is noticed anyway. */
    SSL_CTX_set_options(settings, SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_mode(settings, SSL_MODE_ENABLE_PARTIAL_WRITE);
    const char *fault = load_files(settings, url);
    SSL *session = fault ? NULL : SSL_new(settings);
    SSL_CTX_free(settings);
    if (fault)
        *why = fault;
    return session;
}

static bool is_ip_address(const char *host)
{
    struct in6_addr address;
    return inet_pton(AF_INET, host, &address) == 1 || inet_pton(AF_INET6, host, &address) == 1;
}

static bool is_certified_for(const SSL *session, const char *host)
{
    X509 *certificate = SSL_get0_peer_certificate(session);
    return certificate &&
           (is_ip_address(host) ? X509_check_ip_asc(certificate, host, 0)
                                : X509_check_host(certificate, host, 0, 0, NULL)) == 1;
}

static const char *shake_hands(SSL *session, const yard_url *url, const char *host,
                               bool is_referral)
{
    const char *name = is_referral && is_ip_address(host) ? url->hosts[0].host : host;
    if (!is_ip_address(name) && !SSL_set_tlsext_host_name(session, name))
        return yard_tls_error();
    if (SSL_connect(session) != 1) {
        long verdict = SSL_get_verify_result(session);
        return verdict == X509_V_OK ? yard_tls_error() : X509_verify_cert_error_string(verdict);
    }
    bool is_certified = is_certified_for(session, host);
    for (size_t i = 0; is_referral && !is_certified && i < url->host_count; i++)
        is_certified = is_certified_for(session, url->hosts[i].host);
    return is_certified ? NULL : "the certificate is for another host";
}

yard_tls *yard_tls_start(int socket, const yard_url *url, const char *host, bool is_referral,
                         const char **why)
{
    ERR_clear_error();
    SSL *session = create_session(url, why);
    if (!session)
        return NULL;
    *why = SSL_set_fd(session, socket) ? shake_hands(session, url, host, is_referral)
                                       : "out of memory";
    if (!*why)
        return session;
    SSL_free(session);
    return NULL;
}

void yard_tls_destroy(yard_tls *tls)
{
    SSL_free(tls);
}

/* The socket blocks, so a wish to try again means that its timeout or a signal came: errno has
 * which. */
static ssize_t failure_of(const SSL *session)
{
    int cause = errno, kind = SSL_get_error(session, 0);
    errno = kind == SSL_ERROR_SSL ? EPROTO : cause;
    return kind == SSL_ERROR_ZERO_RETURN || errno == 0 ? 0 : -1;
}

ssize_t yard_tls_send(yard_tls *tls, const void *bytes, size_t size)
{
    size_t sent;
    ERR_clear_error();
    errno = 0;
    return SSL_write_ex(tls, bytes, size, &sent) ? (ssize_t)sent : failure_of(tls);
}

ssize_t yard_tls_receive(yard_tls *tls, void *bytes, size_t size)
{
    size_t received;
    ERR_clear_error();
    errno = 0;
    return SSL_read_ex(tls, bytes, size, &received) ? (ssize_t)received : failure_of(tls);
}
