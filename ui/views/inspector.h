#pragma once

#include "kit/widgets.h"
#include "models/selection.h"

namespace neartie::ui {

class BitsView;
class TopBars;

/// The selected position: the top-k lists, the margins, the bits and, at the fork, its judgement.
class Inspector : public Card {
public:
    explicit Inspector(Selection& selection);
    /// Puts a button beside the title.
    void addTool(QWidget* tool);

private:
    void refresh();
    void refreshBits();
    QString numbers() const;

    Selection& m_selection;
    Label* m_title;
    Label* m_kind;
    Label* m_closeness = new Label;
    Label* m_reason;
    TopBars* m_bars;
    Label* m_numbers;
    Label* m_ulps;
    BitsView* m_bits;
    QBoxLayout* m_titleRow = nullptr;
    QBoxLayout* m_parts = nullptr;
};

} // namespace neartie::ui
