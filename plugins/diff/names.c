#include "plugins/diff/names.h"

#include "core/model/method.h"

#define LAMBDA_NUMBER "(?<=\\$Lambda)\\$\\d+"
#define HIDDEN_CLASS_ADDRESS "[/.+]0x[0-9a-f]+([/.]\\d+)?(?=::)|[/.]\\d+(?=::)"
#define CALL_TARGET_ADDRESS " at [0-9a-f]{4,}(?=>)"
#define PROXY_NUMBER "(?<=\\$Proxy)\\d+(?=::)|(?<=^jdk\\.proxy)\\d+"
#define ACCESSOR_NUMBER "(?<=GeneratedMethodAccessor|ConstructorAccessor)\\d+(?=::)"
#define SUBCLASS_HASH                                                                                                  \
    "(?<=CGLIB|ByGuice)\\$\\$[0-9a-f]+|(?<=\\$ByteBuddy|\\$HibernateProxy|\\$MockitoMock)\\$[0-9A-Za-z]+"
#define VARYING_PARTS                                                                                                  \
    LAMBDA_NUMBER "|" HIDDEN_CLASS_ADDRESS "|" CALL_TARGET_ADDRESS "|" PROXY_NUMBER "|" ACCESSOR_NUMBER                \
                  "|" SUBCLASS_HASH

static void *compile_pattern(G_GNUC_UNUSED void *data)
{
    return g_regex_new(VARYING_PARTS, G_REGEX_OPTIMIZE, 0, NULL);
}

char *jt_stable_name(const char *method)
{
    static GOnce once = G_ONCE_INIT;
    const GRegex *varying = g_once(&once, compile_pattern, NULL);
    g_autofree char *bare = jt_method_without_signature(method);
    char *name = g_regex_replace_literal(varying, bare, -1, 0, "", 0, NULL);
    return name ? name : g_steal_pointer(&bare);
}
