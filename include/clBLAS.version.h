/* For programs that include this part of clBLAS by name. */
#include "clBLAS.h"
