#pragma once

#include "models/selection.h"

class QBoxLayout;

namespace neartie::ui {

/// Gives `view` two actions on the selected token: to ask for the rest of its answer from just before it, and to do so
/// after its runner-up. `ask` gets the words with which that answer is to begin. Returns a row of buttons for the two.
QBoxLayout* addTokenActions(QWidget* view, Selection& selection,
                            const std::function<void(const std::string& words)>& ask);

} // namespace neartie::ui
