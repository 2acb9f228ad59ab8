#pragma once

#include "views/table_stack.h"

namespace neartie::ui {

/// What an investigation found: the grid of switches by causes, and the smallest cases.
class CureView : public TableStack {
public:
    explicit CureView(Selection& selection);

private:
    void showTrials(const Results& results);
    void showCases(const Results& results);
};

} // namespace neartie::ui
