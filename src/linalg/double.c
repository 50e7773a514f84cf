typedef double real;
#define LOOPS bw_loops_double
#include "linalg/real.h"
