#pragma once

#include "views/table_stack.h"

namespace neartie::ui {

/// The arms set against each other: a sweep's steps, the comparisons, the states by start, and the timings.
class ArmsView : public TableStack {
public:
    explicit ArmsView(Selection& selection);

private:
    void refresh(const Results& results);

    Label* m_warnings;
};

} // namespace neartie::ui
