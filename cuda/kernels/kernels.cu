// Every kernel, in one module.
#include "dialect.h"
