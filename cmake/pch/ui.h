// What most of the window includes.
#include "core.h"

#include <QtWidgets>
