#pragma once

#include "kit/widgets.h"
#include "models/results.h"

class QGridLayout;

namespace neartie::ui {

/// The verdict in words, with room for a page's actions.
class VerdictBanner : public Card {
public:
    VerdictBanner();
    void setResults(const Results& results);
    QGridLayout* actionGrid() const { return m_actions; }

private:
    Label* m_sign;
    Label* m_verdict;
    Label* m_headline;
    std::vector<Label*> m_lines; ///< In the order of FindingsText::lines.
    Label* m_notes;
    QGridLayout* m_actions;
};

} // namespace neartie::ui
