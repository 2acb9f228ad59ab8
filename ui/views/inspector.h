#pragma once

#include "kit/widgets.h"
#include "models/selection.h"

namespace neartie::ui {

class TopBars;

/// The selected position: both top-k lists, the margins and, at the fork, its judgement.
class Inspector : public Card {
public:
    explicit Inspector(Selection& selection);

private:
    void refresh();
    QString numbers() const;

    Selection& m_selection;
    Label* m_title;
    Label* m_kind;
    Label* m_reason;
    TopBars* m_bars;
    Label* m_numbers;
};

} // namespace neartie::ui
