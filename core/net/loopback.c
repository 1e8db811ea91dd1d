#include "core/net/loopback.h"

#include <glib.h>
#include <netdb.h>
#include <string.h>

/* Also for an IPv4 address in IPv6's form. False for any other. */
static bool read_ipv4(const struct sockaddr *address, in_addr_t *number)
{
    const struct in6_addr *ipv6 = &((const struct sockaddr_in6 *)(const void *)address)->sin6_addr;
    if (address->sa_family == AF_INET)
        *number = ntohl(((const struct sockaddr_in *)(const void *)address)->sin_addr.s_addr);
    else if (IN6_IS_ADDR_V4MAPPED(ipv6))
        *number = ntohl(ipv6->s6_addr32[3]);
    else
        return false;
    return true;
}

bool jt_address_is_loopback(const struct sockaddr *address)
{
    in_addr_t ipv4 = 0;
    if (read_ipv4(address, &ipv4))
        return ipv4 >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)(const void *)address)->sin6_addr);
}

/* A server prints 0.0.0.0 or :: as its URL, and a connection to those goes to this machine. */
static bool is_unspecified(const struct sockaddr *address)
{
    in_addr_t ipv4 = 0;
    if (read_ipv4(address, &ipv4))
        return ipv4 == INADDR_ANY;
    return IN6_IS_ADDR_UNSPECIFIED(&((const struct sockaddr_in6 *)(const void *)address)->sin6_addr);
}

bool jt_host_is_local(const char *host)
{
    g_autofree char *name = g_ascii_strdown(host, (gssize)strcspn(host, "%"));
    if (g_str_has_suffix(name, "."))
        name[strlen(name) - 1] = '\0';
    if (g_str_equal(name, "localhost") || g_str_has_suffix(name, ".localhost") ||
        g_str_equal(name, "localhost.localdomain") || g_str_equal(name, "ip6-localhost"))
        return true;
    struct addrinfo *found = NULL;
    if (getaddrinfo(name, NULL, &(struct addrinfo){.ai_flags = AI_NUMERICHOST}, &found) != 0)
        return false;
    bool local = jt_address_is_loopback(found->ai_addr) || is_unspecified(found->ai_addr);
    freeaddrinfo(found);
    return local;
}
