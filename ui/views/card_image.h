#pragma once

#include "kit/theme.h"
#include "report/card.h"

#include <QImage>

namespace neartie::ui {

inline constexpr int CardWidth = 1200;

/// It is as high as its content needs, and depends neither on the window's size nor on its zoom.
QImage cardImage(const CardContent& card, const Theme& theme);

} // namespace neartie::ui
