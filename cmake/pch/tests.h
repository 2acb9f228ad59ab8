// What most tests include.
#include "core.h"

#include <gmock/gmock.h>
