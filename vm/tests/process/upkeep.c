// The VM's share of collecting: what it asks of a collector, and what the log says of its own work.
#include "run.h"

#define CHURN(options, what) "\"$JAVA\" -Xms256m -Xmx256m -Xlog:gc " options " Churn " what

TestSuite(upkeep, .init = enter_folder, .fini = leave_folder);

Test(upkeep, class_churn_begins_a_concurrent_cycle) {
    CHECK(CHURN("-Xgc:g1", "classes") " >log && ! grep 'Pause Full' log && cat log", 0,
          "Concurrent Start\\) \\(Metadata GC Threshold");
    CHECK(CHURN("-Xgc:cms", "classes") " >log && ! grep 'Pause Full' log && cat log", 0,
          "Initial Mark \\(Metadata GC Threshold");
    CHECK(CHURN("-Xgc:lxr", "classes") " >log && ! grep 'Pause Full' log && cat log", 0,
          "Trace Start\\) \\(Metadata GC Threshold", "Trace End");
    CHECK(CHURN("-Xgc:shenandoah", "classes") " >log && ! grep 'Stall (Class' log && cat log", 0,
          "Init Mark \\(Metadata GC Threshold", "Concurrent class unloading");
}

// With the usual threshold, these classes take several collections.
Test(upkeep, metaspace_size_holds_after_the_first_collection) {
    CHECK(CHURN("-XX:MetaspaceSize=64m", "more-classes") " | grep -c 'Full (Metadata'", 0, "^1$");
}

// Each clears so much at once that no machine does it within a millisecond.
Test(upkeep, is_timed) {
    CHECK(CHURN("-XX:MetaspaceSize=64m", "classes"), 0, "Pause Full \\(Metadata GC Threshold",
          "Pause Stall \\(Class Unloading");
    CHECK(CHURN("-Xlog:gc+heap+exit", "strings"), 0, "outside pauses: mutators [1-9]");
}
