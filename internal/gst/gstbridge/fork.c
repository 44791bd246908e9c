// A forked child has none of Go's threads, and would freeze at its first garbage collection.
#include <unistd.h>
#include "bridge.h"

static pid_t loader;

__attribute__((constructor)) static void record_loader(void) { loader = getpid(); }

gboolean mg_refuse_fork(MgFilter *filter) {
  if (getpid() == loader)
    return FALSE;
  mg_post(filter, GST_MESSAGE_ERROR, GST_CORE_ERROR, GST_CORE_ERROR_THREAD,
          "this process was forked after mgvision was loaded, and Go cannot run after a fork; make the first "
          "element in the child, or start the child afresh, as Python's multiprocessing does with \"spawn\"");
  return TRUE;
}
