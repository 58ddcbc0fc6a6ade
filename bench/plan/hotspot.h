// HotSpot as a peer: which JDK, and the options that make the comparison fair.
#ifndef BENCH_HOTSPOT_H
#define BENCH_HOTSPOT_H

#include "store/store.h"

#define HOTSPOT_PRE_TOUCH "-XX:+AlwaysPreTouch"
#define HOTSPOT_INTERPRET "-Xint"
// HotSpot rounds a heap's size up to a multiple of this.
enum { HOTSPOT_HEAP_STEP = 2 << 20 };

// Sets a configuration's engine and launcher, and adds to `options`. `jdk` is a JDK's
// folder or its java program.
bool hotspot_configure(struct store_configuration *configuration, GPtrArray *options,
                       const char *collector, const char *jdk, bool compiled, GError **error);
// Sets its description, once it has all its options.
void hotspot_describe(struct store_configuration *configuration);

// The JDK whose class library our VM uses.
const char *hotspot_default_jdk(void);
// "17.0.9", from the JDK's own `release` file; or "unknown".
char *hotspot_version(const char *jdk);

#endif
