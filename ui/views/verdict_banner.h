#pragma once

#include "analysis/findings.h"
#include "kit/widgets.h"

class QGridLayout;

namespace neartie::ui {

/// The verdict in words, with room for a page's actions.
class VerdictBanner : public Card {
public:
    VerdictBanner();
    void setFindings(const Findings& findings);
    QGridLayout* actionGrid() const { return m_actions; }

private:
    Label* m_sign;
    Label* m_verdict;
    Label* m_headline;
    Label* m_detail;
    Label* m_next;
    Label* m_notes;
    QGridLayout* m_actions;
};

} // namespace neartie::ui
