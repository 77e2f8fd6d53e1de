// The kernels are compiled as one file, so that the pool's lookups are inlined into the others' loops.
#include "strings.c"

#include "demangle.c"
#include "demangle-expressions.c"
#include "event-columns.c"
#include "labels.c"
#include "nesting.c"
#include "parquet-columns.c"
#include "timeline-rows.c"
#include "usual-events.c"
