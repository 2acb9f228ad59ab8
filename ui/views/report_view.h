#pragma once

#include "models/selection.h"

#include <QWidget>

namespace neartie::ui {

/// The report's sections on one topic, one below the other. Choosing a row selects its pair.
QWidget* makeReportView(Selection& selection, Section::Topic topic);

} // namespace neartie::ui
