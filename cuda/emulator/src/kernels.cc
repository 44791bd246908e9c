// The product's kernels, built for the host.
#include "host_dialect.h"

#include "kernels_gen.cu"
