#pragma once

#include "kit/widgets.h"
#include "models/results.h"

namespace neartie::ui {

/// The verdict in one sentence.
class VerdictBanner : public Card {
public:
    VerdictBanner();
    void setResults(const Results& results);

private:
    Label* m_sign = new Label;
    Label* m_verdict = heading({});
    Label* m_headline = new Label;
    Label* m_lastArm = new Label;
};

} // namespace neartie::ui
