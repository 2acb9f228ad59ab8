// What most tests of the window include.
#include "tests.h"
#include "ui.h"
