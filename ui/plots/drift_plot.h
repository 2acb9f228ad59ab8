#pragma once

#include "plots/plot.h"

namespace neartie::ui {

/// Drift and both margins along the selected pair, up to the fork. A near-tie shows as the margin falling to the drift.
class DriftPlot : public Plot {
public:
    explicit DriftPlot(Selection& selection);
    QString caption() const override;

protected:
    Chart chart() const override;
    QString describe(int id) const override;
    QString rowName(int id) const override;
    void choose(int id) override { selection().setPosition(id); }
    int current() const override { return static_cast<int>(selection().position()); }
};

} // namespace neartie::ui
